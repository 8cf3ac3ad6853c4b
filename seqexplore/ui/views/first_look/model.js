// TinyModel of experiments/first_look.py, for the browser. Labels are numbers, and an image is an array of ink.

const argmax = (values) => values.indexOf(Math.max(...values));

function softmax(scores) {
  const most = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - most));
  const total = odds.reduce((sum, each) => sum + each);
  return odds.map((each) => each / total);
}

// The classifier's score for each label. The last row of the weights is the bias.
function imageScores({ weights }, ink) {
  return weights.at(-1).map((bias, label) => ink.reduce((sum, each, at) => sum + each * weights[at][label], bias));
}

// Viterbi: keep the best path to each label, one item after another.
function asAWhole({ log_prior, log_start, log_next }, scores) {
  const own = (item, label) => scores[item][label] - log_prior[label];
  let best = log_start.map((start, label) => ({ score: start + own(0, label), path: [label] }));
  for (let item = 1; item < scores.length; item++) {
    best = best.map((_, label) => {
      const arriving = best.map(({ score }, before) => score + log_next[before][label]);
      const before = argmax(arriving);
      return { score: arriving[before] + own(item, label), path: [...best[before].path, label] };
    });
  }
  return best[argmax(best.map(({ score }) => score))].path;
}

// For each label: what the neighbours of an item add to its score, if they keep their labels in `path`.
function neighbourScores({ log_prior, log_start, log_next }, path, item) {
  const arriving = item > 0 ? log_next[path[item - 1]] : log_start;
  const leaving = (label) => (item + 1 < path.length ? log_next[label][path[item + 1]] : 0);
  return arriving.map((score, label) => score + leaving(label) - log_prior[label]);
}
