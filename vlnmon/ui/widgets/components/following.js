// The log hears how a live run stands, and tells the other components. They move on to its next episode by themselves,
// since a rerun for each viewer at once would hold all of them up.

function tellStanding(standing) {
  window.dispatchEvent(new CustomEvent("vm-standing", { detail: standing }));
}

// In place of what this component had asked to hear. Returns the way to end that.
function onStanding(parent, handle) {
  const listener = ({ detail }) => handle(detail);
  parent.endStanding?.();
  window.addEventListener("vm-standing", listener);
  return (parent.endStanding = () => window.removeEventListener("vm-standing", listener));
}

// The same address, of another episode.
function ofEpisode(address, index) {
  return address && address.replace(/([/&]episode[/=])\d+/, `$1${index}`);
}

