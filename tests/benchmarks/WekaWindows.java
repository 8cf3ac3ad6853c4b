import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import weka.classifiers.IteratedSingleClassifierEnhancer;
import weka.classifiers.meta.AdaBoostM1;
import weka.classifiers.meta.Bagging;
import weka.classifiers.trees.J48;
import weka.core.*;

/**
 * WEKA's ensembles of unpruned J48 trees in a recurrent window, right to left.
 *
 * <p>Arguments: bagged or boosted, the number of trees, IC, OC, a training file and a test file. A
 * line of a file is symbols, a tab, labels. Prints the CPU seconds and the item error.
 */
public class WekaWindows {
    static final String PADDING = "<padding>";
    static int inputContext, outputContext;

    public static void main(String[] args) throws Exception {
        inputContext = Integer.parseInt(args[2]);
        outputContext = Integer.parseInt(args[3]);
        List<String[][]> train = read(args[4]), test = read(args[5]);
        fitAndScore(ensemble(args[0], 3), train, test); // lets the JIT compile

        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        IteratedSingleClassifierEnhancer model = ensemble(args[0], Integer.parseInt(args[1]));
        long started = system.getProcessCpuTime();
        double error = fitAndScore(model, train, test);
        double seconds = (system.getProcessCpuTime() - started) / 1e9;
        System.out.println(seconds + " " + error);
    }

    static IteratedSingleClassifierEnhancer ensemble(String kind, int trees) {
        J48 tree = new J48();
        tree.setUnpruned(true);
        IteratedSingleClassifierEnhancer model = kind.equals("bagged") ? new Bagging() : new AdaBoostM1();
        model.setClassifier(tree);
        model.setNumIterations(trees);
        return model;
    }

    static List<String[][]> read(String file) throws Exception {
        List<String[][]> words = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(file))) {
            String[] halves = line.split("\t");
            words.add(new String[][] {halves[0].split(" "), halves[1].split(" ")});
        }
        return words;
    }

    static double fitAndScore(IteratedSingleClassifierEnhancer model, List<String[][]> train, List<String[][]> test)
            throws Exception {
        Instances windows = header(train);
        for (String[][] word : train) {
            for (int t = 0; t < word[0].length; t++) {
                Instance window = window(windows, word[0], word[1], t);
                window.setClassValue(word[1][t]);
                windows.add(window);
            }
        }
        model.buildClassifier(windows);
        int wrong = 0, items = 0;
        for (String[][] word : test) {
            String[] decided = new String[word[0].length];
            for (int t = decided.length - 1; t >= 0; t--, items++) {
                int label = (int) model.classifyInstance(window(windows, word[0], decided, t));
                decided[t] = windows.classAttribute().value(label);
                wrong += decided[t].equals(word[1][t]) ? 0 : 1;
            }
        }
        return wrong / (double) items;
    }

    static Instances header(List<String[][]> train) {
        FastVector attributes = new FastVector();
        for (int place = 0; place <= 2 * inputContext + outputContext; place++) {
            attributes.addElement(new Attribute("a" + place, values(train, place > 2 * inputContext ? 1 : 0, true)));
        }
        attributes.addElement(new Attribute("label", values(train, 1, false)));
        Instances header = new Instances("windows", attributes, 0);
        header.setClassIndex(attributes.size() - 1);
        return header;
    }

    static FastVector values(List<String[][]> train, int side, boolean padded) {
        Set<String> seen = new LinkedHashSet<>();
        train.forEach(word -> seen.addAll(Arrays.asList(word[side])));
        if (padded) {
            seen.add(PADDING);
        }
        FastVector values = new FastVector();
        seen.forEach(values::addElement);
        return values;
    }

    static Instance window(Instances header, String[] symbols, String[] labels, int t) {
        Instance window = new Instance(header.numAttributes());
        window.setDataset(header);
        for (int place = 0; place < header.classIndex(); place++) {
            boolean input = place <= 2 * inputContext;
            int at = t + place - (input ? inputContext : 2 * inputContext);
            String value = at < 0 || at >= symbols.length ? PADDING : (input ? symbols : labels)[at];
            int index = header.attribute(place).indexOfValue(value);
            window.setValue(place, index < 0 ? Instance.missingValue() : index);
        }
        return window;
    }
}
