// The pages of one episode's log.
#let log = json("data.json")
#let (muted, accent, red) = (luma(105), rgb("#3451d1"), rgb("#b42318"))

#set document(title: log.title)
#set page(margin: 18mm, footer: context text(8pt, muted)[#log.title #h(1fr) #counter(page).display("1 / 1", both: true)])
#set text(10pt, ligatures: false)
#set par(leading: 0.5em, spacing: 0.6em)
// A word longer than a line may break.
#show regex("\S{40}"): box

#let mono(words) = text(7.5pt, font: "DejaVu Sans Mono", words)
#let aside(words) = text(8.5pt, muted, words)

#let frame(name) = box(width: 40mm, {
  let file = log.images.at(name)
  if file == none { aside[This frame cannot be read.] } else { image(file, width: 100%) }
  block(above: 1mm, text(6.5pt, muted, name))
})

#let entry(it) = {
  let colour = (call: accent, error: red).at(it.style, default: black)
  if it.title + it.note != "" {
    block(above: if it.style == "reply" { 0.6em } else { 1.1em }, sticky: it.style != "reply", {
      place(dx: -11mm, aside(it.time))
      text(colour, weight: "bold", it.title)
      if it.title != "" { h(2mm) }
      aside(it.note)
    })
  }
  if it.text != "" {
    block(
      if it.style in ("call", "reply") { mono(it.text) }
      else if it.style == "thinking" { text(muted, style: "italic", it.text) }
      else if it.style == "instruction" { text(12pt, it.text) }
      else { text(colour, it.text) }
    )
  }
  if it.frames != () { block(it.frames.map(frame).join(h(1mm))) }
  if it.rows != () {
    let cells = it.rows.map(((key, value)) => (aside(key), if it.style == "fold" { mono(value) } else { value }))
    table(columns: (35mm, 1fr), inset: 1.2mm, stroke: (x: none, y: 0.3pt + luma(215)), ..cells.flatten())
  }
}

#text(16pt, weight: "bold", log.title)

#text(muted, log.about.join("  ·  "))
#for gap in log.gaps { block(text(red, gap)) }
#line(length: 100%, stroke: 0.5pt + muted)

// What the page folds away goes last, so that the walk starts on the first page.
#pad(left: 11mm, {
  for it in log.entries.filter(it => it.style != "fold") { entry(it) }
  for it in log.entries.filter(it => it.style == "fold") { entry(it) }
})
