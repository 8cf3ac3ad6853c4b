// Runs in each page of a test's visitor, before the app does.
(() => {
  // A spinner is drawn sixty times a second, on the core that the awaited work needs.
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after {animation-duration: 0s !important; transition: none !important}");
  document.adoptedStyleSheets.push(still);

  // The page looks idle between asking for a redraw and hearing that it has begun, so follow the socket.
  const LONGEST_SILENCE = 5000; // milliseconds: the server ignores a request for a fragment that has gone
  let askedAt = -Infinity;
  let messages = 0;
  const hear = () => {
    askedAt = -Infinity;
    messages += 1;
  };
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    this.addEventListener("message", hear);
    askedAt = performance.now();
    send.call(this, data);
  };

  // Polled until true. It counts looks and not seconds, so that a busy browser gets longer.
  const CALM_LOOKS = 5; // they outlast the 200 ms for which a control may hold its value back
  const MOST_IDLE_LOOKS = 40; // a page that follows a run may never be calm for long, so then any pause will do
  window.isSettled = (watch) => {
    const isIdle =
      document.querySelector(".stApp[data-test-script-state=notRunning]") &&
      !document.querySelector("[data-testid=stSkeleton]") &&
      performance.now() > askedAt + LONGEST_SILENCE;
    watch.calm = isIdle && watch.messages === messages ? watch.calm + 1 : 0;
    watch.idle += isIdle ? 1 : 0;
    watch.messages = messages;
    return watch.calm >= CALM_LOOKS || watch.idle > MOST_IDLE_LOOKS;
  };
})();
