// Each press counts once. Streamlit drops a press whose rerun is overtaken by another, so the refresh tick waits for it.
// The second click of a double one is left out: by then, another button may have taken the place of the first.

const TICK_WAITS_MS = 1500;

// The tick's frame posts to its `parent`. No listener of ours can come before Streamlit's, so we stand in for that.
function holdTick(frame) {
  frame.parent = { postMessage: (data) => (frame.heldTick = data) };
  clearTimeout(frame.release);
  frame.release = setTimeout(() => {
    const data = frame.heldTick;
    Object.assign(frame, { parent: window, heldTick: null });
    if (data) window.dispatchEvent(new MessageEvent("message", { data, origin: location.origin, source: frame }));
  }, TICK_WAITS_MS);
}

function clicked(click) {
  if (click.detail > 1 && click.target.closest(".stButton")) return click.stopImmediatePropagation();
  const frame = document.querySelector(".st-key-refresh iframe")?.contentWindow;
  if (frame?.document.readyState === "complete") holdTick(frame);
}

export default function ({ parentElement: parent }) {
  parent.listening?.abort();
  parent.listening = new AbortController();
  window.addEventListener("click", clicked, { capture: true, signal: parent.listening.signal });
  return () => parent.listening.abort();
}
