// The Monitor's log. While it polls, it also keeps the run's totals and badges fresh, with no rerun.

function showTotals(totals) {
  const tiles = totals.map((tile) => element("div", "", ...["span", "b", "small"].map((tag, at) => words(tag, "", tile[at]))));
  document.querySelector(".vm-totals")?.replaceChildren(...tiles);
}

async function renewStanding(log, stamp, rerun) {
  if (log.standing === stamp || !log.data.live) return;
  log.standing = stamp;
  const reply = await fetch(log.data.standing, { cache: "no-store" }).catch(() => null);
  if (!reply?.ok || log.stopped) return (log.standing = null);
  const { state, followed, badges, totals } = await reply.json();
  showTotals(totals);
  window.dispatchEvent(new CustomEvent("vm-badges", { detail: badges }));
  const { shown } = log.data;
  const outdated = state !== shown.state || !badges[shown.badge]?.includes(shown.index) || (shown.follows && followed !== shown.index);
  if (outdated) rerun();
}

// Streamlit calls this again whenever the data changes, and calls the cleanup only when the log leaves the page.
export default function ({ parentElement: parent, data, setTriggerValue }) {
  if (parent.log && !parent.log.stopped && parent.log.data.feed === data.feed) {
    const changed = parent.log.data.growing !== data.growing || parent.log.data.live !== data.live;
    parent.log.data = data;
    if (changed) parent.log.wake?.();
    parent.log.search();
  } else {
    parent.log?.close();
    parent.log = new Log(parent, data, linkOf(data.episode));
  }
  const log = parent.log;
  log.onNews = (news) => renewStanding(log, news.standing, () => setTriggerValue("outdated", news.standing));
  return () => log.close();
}
