split: demo100
episodes: 0-5
places: 4
episodes_each: 3
consent: consent.md
completion: {code: SCRIPTED}
exclude: {failed_practice: true}
scripted: true
label: Scripted participants
group: Upper bounds
