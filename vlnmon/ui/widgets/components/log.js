// The Monitor's log. While it polls, it also keeps the run's totals and the episode's heading fresh, with no rerun.

// The HTML is the server's, in which a run's words are escaped.
function renewPart(html) {
  const part = Object.assign(element("template"), { innerHTML: html }).content.firstChild;
  document.querySelector(`[data-part="${part.dataset.part}"]`)?.replaceWith(part);
}

async function renewStanding(log, stamp) {
  if (log.standing === stamp || !log.data.live) return;
  log.standing = stamp;
  const reply = await fetch(log.data.standing, { cache: "no-store" }).catch(() => null);
  const standing = reply?.ok && (await reply.json());
  if (standing && !log.stopped) tellStanding(standing);
  else log.standing = null;
}

function movedTo(data, index) {
  const addresses = ["episode", "feed", "frame"].map((name) => [name, ofEpisode(data[name], index)]);
  return index === data.index ? data : { ...data, ...Object.fromEntries(addresses), growing: true, movedOn: true };
}

function show(parent, data) {
  document.body.classList.toggle("vm-moved-on", Boolean(data.movedOn));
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
  show(parent, data);
  const end = onStanding(parent, ({ state, followed, badges, parts, stamp }) => {
    parts.forEach(renewPart);
    if (data.follows) show(parent, movedTo(data, followed));
    const pinnedHasChanged = !data.follows && !badges[data.badge]?.includes(data.index);
    if (state !== data.state || pinnedHasChanged) setTriggerValue("outdated", stamp);
  });
  return () => {
    end();
    parent.log.close();
  };
}
