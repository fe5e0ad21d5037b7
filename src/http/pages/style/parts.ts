/** Cards, lists, badges and charts. */
export const PARTS = `
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.icon { flex: none; width: 1em; height: 1em; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round }
.badge {
  display: inline-flex; align-items: center; gap: .3rem; padding: .05rem .5rem .05rem .4rem;
  border-radius: 1rem; font-size: .75rem; line-height: 1.6; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, var(--card));
}
h2 .badge { margin-right: .2rem }
h2 .badge, .meta .badge { font-size: .875rem }
.badge, h2 .badge { vertical-align: -.1em }
.chip { display: inline-block; margin: 0 .25rem .15rem 0; padding: 0 .35rem; border-radius: 4px; background: var(--sunk); font-size: .75rem }
.notice {
  display: flex; gap: .6rem; padding: .7rem .9rem; border-radius: 8px;
  border: 1px solid color-mix(in srgb, var(--tone) 40%, var(--card));
  background: color-mix(in srgb, var(--tone) 7%, var(--card));
}
.notice > .icon { margin-top: .25em; color: var(--tone) }
.source { margin-bottom: .5rem }
section > .notice:not(:last-child), .totals { margin-bottom: .75rem }
.empty { padding: 1.5rem 1rem; border: 1px dashed var(--edge); border-radius: 8px; color: var(--muted); text-align: center }

.rows > li { padding: .6rem .9rem }
.rows > li + li, .more, .more .rows, .decide details + details, .facts div + div { border-top: 1px solid var(--line) }
.more > summary { padding: .5rem .9rem; font-size: .8125rem }
.line { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem }
.line > :last-child { flex: none }
.line .chip:first-of-type { margin-left: .25rem }
.entry, .gate { display: grid; grid-template-columns: 5.6rem minmax(0, 1fr); gap: .2rem .6rem; align-items: start; justify-items: start }
.entry.wide { grid-template-columns: 9.25rem minmax(0, 1fr) }
.gate { grid-template-columns: 3.9rem 7.75rem minmax(0, 1fr) }
.gate > code { padding-top: .1rem; font-weight: 600 }
.rows > .gate:is(.pass, .off) { padding-block: .4rem; color: var(--muted) }
.next { margin-top: .15rem; font-weight: 550 }
.next span { font-weight: 400 }

.facts div { display: grid; grid-template-columns: 5.25rem minmax(0, 1fr); gap: .5rem; padding: .45rem .9rem; font-size: .8125rem }
.facts dt, .totals dt { color: var(--muted) }
.alone .facts div { grid-template-columns: 11rem minmax(0, 1fr) }
.decide summary { padding: .6rem .9rem; color: var(--text); font-weight: 550 }
.decide summary::marker { color: var(--muted) }
.notice a, .empty a:not(.button), .muted > a, .gate a { text-decoration: underline; text-underline-offset: .2em }
.decide form { padding: 0 .9rem .9rem }
.freeze { display: grid; gap: .75rem; margin-top: .75rem; padding: .9rem }
.place { display: grid; grid-template-columns: 1.75rem minmax(0, 1fr); gap: .5rem }
.place > span { font-variant-numeric: tabular-nums; white-space: nowrap }
.numbers a { white-space: nowrap; text-decoration: underline; text-underline-offset: .2em }

.ladder { display: grid; grid-template-columns: repeat(3, 1fr); gap: .75rem; margin-top: 1.25rem }
.ladder li { padding: .7rem .9rem; background: none }
.ladder li[aria-current] { background: var(--card); border-color: var(--info); box-shadow: 0 0 0 1px var(--info) }
.ladder .badge { margin-left: .3rem }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(7rem, 1fr)); gap: .5rem; padding: .7rem .9rem; font-size: .8125rem }
.totals dd { font-size: 1.375rem; line-height: 1.3; font-weight: 600 }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: .75rem }
.charts figure { padding: .7rem .9rem }
.charts figcaption { display: flex; flex-wrap: wrap; gap: 0 .75rem; justify-content: space-between; margin-bottom: .4rem; font-weight: 600 }
.charts figcaption span { font-size: .8125rem; font-weight: 400 }
.charts dl div, .charts dd { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); gap: .5rem; align-items: center; font-size: .8125rem; line-height: 1.7 }
.charts dt { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.charts dd { grid-template-columns: minmax(0, 1fr) 5rem; text-align: right; font-variant-numeric: tabular-nums }
.charts dd svg { width: 100%; height: .5rem; border-radius: 2px; background: var(--sunk); fill: var(--info) }

@media (max-width: 40rem) {
  .gate { grid-template-columns: 3.9rem minmax(0, 1fr) }
  .gate > div { grid-column: 1 / -1 }
  .entry, .entry.wide, .ladder, .alone .facts div { grid-template-columns: minmax(0, 1fr) }
  .alone .facts div { gap: 0 }
  .ladder { gap: .4rem }
  .ladder li:not([aria-current]) { padding-block: .3rem }
  .ladder li:not([aria-current]) .small { display: none }
  .totals { grid-template-columns: 1fr 1fr }
}
`
