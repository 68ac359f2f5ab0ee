export default function ({ parentElement: parent, data }) {
  if (parent.study?.closed || parent.query !== data.query) {
    parent.study?.close();
    Object.assign(parent, { study: new StudyPage(parent, data), query: data.query });
  }
  return () => parent.study.close();
}
