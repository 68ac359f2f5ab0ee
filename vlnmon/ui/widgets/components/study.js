export default function ({ parentElement: parent, data }) {
  if (parent.study?.closed || parent.study?.address.query !== data.query) {
    parent.study?.close();
    parent.study = new StudyPage(parent, data);
  }
  return () => parent.study.close();
}
