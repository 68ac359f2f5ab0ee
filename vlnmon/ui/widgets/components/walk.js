// Streamlit calls this again whenever the data changes, and calls the cleanup only when the seat leaves the page.
export default function ({ parentElement: parent, data, setTriggerValue }) {
  if (!parent.seat || parent.seat.listeners.signal.aborted) parent.seat = new Seat(parent);
  parent.seat.follow(data, () => setTriggerValue("changed", Date.now()));
  return () => parent.seat.close();
}
