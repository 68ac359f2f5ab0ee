// The player on a page. Its step goes into the address and into the link to the seat, and no rerun follows.

function withQuery(address, query) {
  const url = new URL(address, location.href);
  for (const [name, value] of Object.entries(query)) if (value !== null) url.searchParams.set(name, value);
  return url;
}

function linkFor(data) {
  return data.episode ? linkOf(data.episode) : {};
}

function start(parent, data) {
  const player = new Player(parent, data.sides, linkFor(data), data.step);
  const seatAt = (step) => ({ href: withQuery(data.take_over, { episode: data.index, step }) });
  const seat = data.take_over && Object.assign(words("a", "", "Take over from here"), seatAt(data.step));
  if (seat) player.larger.after(seat);
  player.onStep = (step) => {
    if (seat) Object.assign(seat, seatAt(step));
    if (!data.episode) return;
    if (player.follows) player.pin(step);
    player.follows = false;
    clearTimeout(player.settling); // a browser allows only so many changes of address a second
    player.settling = setTimeout(() => player.closed || history.replaceState(history.state, "", withQuery(location.href, { step })), 250);
  };
  return player;
}

function show(parent, given, index, setTriggerValue) {
  const sides = given.sides.map((side) => ({ ...side, url: ofEpisode(side.url, index), frame: ofEpisode(side.frame, side.index ?? index) }));
  const data = { ...given, index, sides, episode: ofEpisode(given.episode, index) };
  const shows = data.shows ?? `${sides[0].url} ${data.take_over}`;
  if (!parent.player || parent.player.closed || parent.shows !== shows) {
    if (data.episode && parent.episode === data.episode && parent.shows !== shows) data.step = parent.player.step; // only what is laid over has changed
    parent.player?.close();
    Object.assign(parent, { player: start(parent, data), shows, episode: data.episode });
  }
  parent.player.join(linkFor(data)); // the log may have been to another episode and back
  Object.assign(parent.player, { follows: data.follows, pin: (step) => setTriggerValue("pin", [index, step]) });
}

export default function ({ parentElement: parent, data, setTriggerValue }) {
  show(parent, data, data.index, setTriggerValue);
  const listening = onStanding(parent, ({ followed }) => parent.player.follows && show(parent, data, followed, setTriggerValue));
  return () => {
    listening.abort();
    parent.player.close();
  };
}
