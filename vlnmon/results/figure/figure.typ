// A figure as wide as a paper's column, or a sheet of failures. A panel's data are in metres: x to the right, z down.
#let data = json("data.json")
#set text(8pt, ligatures: false)
#set par(leading: 0.4em, spacing: 0.5em)
#set block(spacing: 3pt)
#show regex("\S{30}"): box

#let pen(it) = (paint: rgb(it.colour), thickness: it.width * 1pt, cap: "round", join: "round", dash: if it.dashes != () { it.dashes.map(each => each * 1pt) })
#let edge(it) = pen(it + (colour: it.edge, width: it.width + 0.8, dashes: ()))
#let start = box(circle(radius: 2.8pt, fill: white, stroke: 1.1pt + black))
#let end(colour) = box(square(size: 4.6pt, fill: colour, stroke: 0.6pt + white))
#let star(colour) = box(polygon(fill: colour, stroke: 0.5pt + white, ..range(10).map(n => {
  let far = if calc.even(n) { 5.5pt } else { 2.4pt }
  (5.3pt + far * calc.sin(n * 36deg), 5.5pt - far * calc.cos(n * 36deg))
})))
#let badge(words) = box(circle(radius: 4.4pt, inset: 0pt, fill: black, stroke: 0.5pt + white, align(center + horizon, text(7.5pt, white, weight: "bold", top-edge: "bounds", bottom-edge: "bounds", words))))
#let tag(body) = box(fill: white.transparentize(10%), inset: 2pt, radius: 1pt, body)

#let panel(it) = layout(room => {
  let (left, top, right, bottom) = it.bounds
  let metre = room.width / (right - left)
  let at((x, z)) = ((x - left) * metre, (z - top) * metre)
  let put((x, y), body) = place(dx: x - 200pt, dy: y - 200pt, box(width: 400pt, height: 400pt, align(center + horizon, body)))
  let through(points) = (curve.move(at(points.first())), ..points.slice(1).map(each => curve.line(at(each))))
  let goal = rgb(it.goal_pen.colour)
  block(width: room.width, height: (bottom - top) * metre, clip: true, stroke: 0.4pt + luma(150), {
    if it.ground != none {
      let (x0, z0, x1, z1) = it.ground.bounds
      let (dx, dy) = at((x0, z0))
      let size = (width: (x1 - x0) * metre, height: (z1 - z0) * metre)
      place(dx: dx, dy: dy, box(..size, image(it.ground.file, ..size, fit: "stretch")))
    }
    if it.floor != () { place(curve(fill: luma(228), fill-rule: "even-odd", stroke: 0.4pt + luma(130), ..it.floor.map(through).flatten())) }
    for each in it.view_points { put(at(each), circle(radius: 0.6pt, fill: goal)) }
    for each in it.goals { put(at(each), circle(radius: it.radius * metre, stroke: pen(it.goal_pen), fill: goal.transparentize(90%))) }
    for layer in (it.reference, it.lines) {
      for each in layer { place(curve(stroke: edge(each), ..through(each.points))) }
      for each in layer { place(curve(stroke: pen(each), ..through(each.points))) }
    }
    // A frame's letter stands to the left of its place, as the camera looked, unless something else is there.
    let taken = (it.starts + it.goals + it.ends.map(each => each.at)).map(at)
    for each in it.marks {
      let (x, y) = at(each.at)
      let around = (11pt, 21pt).map(far => (0, 4, 1, 7, 3, 5, 2, 6).map(n => {
        let turn = each.heading + n * calc.pi / 4
        (x - far * calc.cos(turn), y + far * calc.sin(turn))
      })).join()
      let is_free((a, b)) = taken.all(((c, d)) => calc.norm((a - c).pt(), (b - d).pt()) > 10)
      let aside = (around.filter(is_free) + around).first()
      taken.push(aside)
      place(line(start: (x, y), end: aside, stroke: 0.6pt))
      put(aside, badge(each.text))
    }
    for each in it.goals { put(at(each), star(goal)) }
    for each in it.ends { put(at(each.at), end(rgb(each.colour))) }
    for each in it.starts { put(at(each), start) }
    if it.title != "" { place(dx: 2pt, dy: 2pt, tag(it.title)) }
    place(alignment.bottom, dx: 2pt, dy: -2pt, tag[#box(baseline: -2pt, line(length: it.scale * metre, stroke: 1.5pt)) #it.scale m])
  })
})

#let key(sign, words) = box[#box(height: 5pt, align(horizon, sign)) #words]

#let episode() = page(width: 3.25in, height: auto, margin: 0.5pt, {
  let (left, top, right, bottom) = data.panels.first().bounds
  let is_wide = right - left > 1.4 * (bottom - top)
  grid(columns: (1fr,) * if is_wide { 1 } else { calc.min(2, data.panels.len()) }, gutter: 2pt, ..data.panels.map(panel))
  let keys = data.lines.map(((name, it)) => key(pad(x: 2.5pt, stack(..(edge(it), pen(it)).map(ink => line(length: 14pt, stroke: ink)))), name))
  keys += (key(start, [Start]), key(end(luma(90)), [End]))
  if data.goal != none { keys.push(key(star(rgb(data.panels.first().goal_pen.colour)), data.goal)) }
  block(width: 100%, inset: (y: 2pt), par(leading: 0.55em, keys.join([ #h(5pt)])))
  grid(columns: (1fr,) * 4, gutter: 2pt, ..data.frames.map(it => block({
    image(it.file, width: 100%)
    place(alignment.top, dx: 1.5pt, dy: 1.5pt, badge(it.mark))
    place(alignment.bottom + alignment.right, tag(text(7pt)[step #it.step]))
  })))
  block(inset: (y: 2pt), emph(data.instruction) + if data.scripted [ (Scripted walks.)])
})

#let card(it) = block(breakable: false, {
  block(strong(it.title))
  grid(columns: (4fr, 3fr), gutter: 2pt, panel(it.panel), if it.frame == none [No frame.] else { image(it.frame, width: 100%) })
  block(it.what)
  block(text(7pt, emph(it.instruction)))
})

#let sheet() = page(width: 210mm, height: if data.paged { 297mm } else { auto }, margin: 12mm, {
  block(below: 6pt, text(13pt, strong(data.title)))
  block[The line is the walk. #if data.cards.any(it => it.panel.reference != ()) [The yellow band is the reference path.] The frame is the view at (!).]
  for note in data.notes { block(text(luma(90), note)) }
  v(6pt)
  grid(columns: (1fr, 1fr), gutter: 12pt, ..data.cards.map(card))
})

#if "cards" in data { sheet() } else { episode() }
