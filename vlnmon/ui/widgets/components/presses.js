// Each press counts once, and so does Enter in a field.
// Streamlit drops a press whose rerun is overtaken by another, so the refresh tick waits for it.
// The second click of a double one is left out: by then, another button may have taken the place of the first.

const TICK_WAITS_MS = 1500;

// The tick's frame posts to its `parent`. No listener of ours can come before Streamlit's, so we stand in for that.
// Every message is passed on later: a frame that is still loading says only once that it is ready.
function holdTick() {
  const frame = document.querySelector(".st-key-refresh iframe")?.contentWindow;
  if (!frame) return;
  const held = (frame.held ??= []);
  frame.parent = { postMessage: (data) => held.push(data) };
  clearTimeout(frame.release);
  frame.release = setTimeout(() => {
    frame.parent = window;
    for (const data of held.splice(0)) window.dispatchEvent(new MessageEvent("message", { data, origin: location.origin, source: frame }));
  }, TICK_WAITS_MS);
}

function clicked(click) {
  if (click.detail > 1 && click.target.closest(".stButton")) return click.stopImmediatePropagation();
  holdTick();
}

export default function ({ parentElement: parent }) {
  parent.listening?.abort();
  parent.listening = new AbortController();
  const options = { capture: true, signal: parent.listening.signal };
  window.addEventListener("click", clicked, options);
  window.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches?.("input") && holdTick(), options);
  return () => parent.listening.abort();
}
