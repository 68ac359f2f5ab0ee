// The Monitor's log, of the episode that is pinned or followed.

function show(parent, given, index) {
  const addresses = ["episode", "feed", "frame"].map((name) => [name, ofEpisode(given[name], index)]);
  const movedOn = index !== given.index;
  const data = { ...given, ...Object.fromEntries(addresses), index, growing: given.growing || movedOn };
  document.body.classList.toggle("vm-moved-on", movedOn);
  if (parent.log && !parent.log.stopped && parent.log.data.feed === data.feed) {
    const changed = parent.log.data.growing !== data.growing || parent.log.data.live !== data.live;
    parent.log.data = data;
    if (changed) parent.log.wake?.();
    parent.log.search();
  } else {
    parent.log?.close();
    const log = (parent.log = new Log(parent, data, linkOf(data.episode)));
    log.onNews = (news) => renewStanding(log, news.standing);
  }
}

// Streamlit calls this again whenever the data changes, and calls the cleanup only when the log leaves the page.
export default function ({ parentElement: parent, data, setTriggerValue }) {
  show(parent, data, data.index);
  const listening = onStanding(parent, ({ state, followed, badges, stamp }) => {
    if (data.follows) show(parent, data, followed);
    const pinnedHasChanged = !data.follows && !badges[data.badge]?.includes(data.index);
    if (state !== data.state || pinnedHasChanged) setTriggerValue("outdated", stamp);
  });
  // A press on one of the episode's tools means the episode on the screen, which only the browser knows.
  const pin = ({ target }) => target.closest(".st-key-episode_tools button") && setTriggerValue("pin", parent.log.data.index);
  if (data.follows) window.addEventListener("click", pin, { capture: true, signal: listening.signal });
  return () => {
    listening.abort();
    parent.log.close();
  };
}
