// A page whose link no longer holds loads again, which leaves only the guard's refusal on the screen.
// It asks each second, and so sooner than Streamlit, which blames a refused socket on CORS.

function watchLink(url) {
  window.linkWatch ??= setInterval(async () => {
    const reply = await fetch(url, { cache: "no-store" }).catch(() => null);
    if (reply?.status !== 403) return;
    clearInterval(window.linkWatch);
    location.reload();
  }, 1000);
}
