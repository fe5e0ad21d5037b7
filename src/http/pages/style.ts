import { digest } from '../../util/digest.ts'

/** Colours, type, the page's frame and form controls. */
const BASE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #0f1217);
  --card: light-dark(#ffffff, #171b22);
  --sunk: light-dark(#eff1f4, #21262f);
  --line: light-dark(#dde1e7, #2c333e);
  --edge: light-dark(#838c99, #6c7685);
  --text: light-dark(#191e26, #e5e9ef);
  --muted: light-dark(#576170, #9ba5b4);
  --info: light-dark(#2458c6, #86b0ff);
  --good: light-dark(#136c3b, #63d297);
  --bad: light-dark(#b8232c, #ff8f8c);
  --warn: light-dark(#815400, #e9bb5a);
  --urgent: light-dark(#7a35bd, #cda4ff);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
}
.good { --tone: var(--good) }
.bad { --tone: var(--bad) }
.warn { --tone: var(--warn) }
.urgent { --tone: var(--urgent) }
.info { --tone: var(--info) }
.plain { --tone: var(--muted) }

*, ::before, ::after { box-sizing: border-box }
body, h1, h2, h3, p, ul, ol, dl, dd, figure, pre, fieldset { margin: 0; padding: 0 }
ul, ol { list-style: none }
body {
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: .875rem/1.5 Inter, system-ui, sans-serif;
}
h1 { font-size: 1.5rem; line-height: 1.25; font-weight: 650; letter-spacing: -.015em }
h2, h3 { font-size: .9375rem; font-weight: 600 }
code, pre, textarea { font-family: var(--mono); font-size: .93em }
pre.diff { margin-top: .4rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: .8rem }
pre.diff :is(.good, .bad) { color: var(--tone) }
pre.card { padding: .75rem; white-space: pre-wrap }
a { color: var(--info); text-decoration: none }
a:hover, .alone p a:not(.button), .masthead a { text-decoration: underline; text-underline-offset: .2em }
:focus-visible { outline: 2px solid var(--info); outline-offset: 2px; border-radius: 3px }
summary { cursor: pointer; color: var(--muted) }
summary:hover { color: var(--text) }
time { white-space: nowrap }
.muted { color: var(--muted) }
.small { font-size: .8125rem }
.title { color: var(--text); font-weight: 600 }
.footnote { margin-top: .5rem; font-size: .8125rem }
.footnote pre, pre.lines { margin-top: .5rem }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.skip { position: absolute; top: .5rem; left: .5rem; padding: .4rem .8rem; background: var(--card) }

.wrap { max-width: 74rem; margin: 0 auto; padding: 0 1.5rem }
main.wrap { padding-bottom: 4rem }
.top { background: var(--card); border-bottom: 1px solid var(--line) }
.top nav { display: flex; justify-content: space-between; align-items: center; gap: 1rem; min-height: 3.25rem }
.top form, .brand { display: flex; align-items: center; gap: .6rem }
.top button { padding: .2rem .6rem; border-color: var(--line); white-space: nowrap }
.brand { flex: none; color: var(--text); font-size: 1rem; font-weight: 650 }
.masthead { display: grid; gap: .4rem; margin-top: 1.75rem }
.meta { display: flex; flex-wrap: wrap; align-items: center; gap: .3rem .75rem }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 19rem; gap: 0 1.5rem; align-items: start }
.columns.split { grid-template-rows: auto 1fr }
.split > aside { grid-area: 1 / 2 / 3 }
section, main > .notice, main > .empty { margin-top: 1.5rem }
.heading { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: .1rem 1rem; min-height: 1.6rem; margin-bottom: .4rem }
.heading > div { font-size: .8125rem }
.alone { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; max-width: 38rem; margin: min(10vh, 5rem) auto 0; font-size: .9375rem }
.alone section { display: grid; grid-template-columns: minmax(0, 1fr); gap: .6rem; margin-top: .5rem }

button, .button, input, select, textarea {
  padding: .4rem .7rem; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--card); color: inherit;
}
button, input, select { font: inherit }
button, .button { display: inline-block; justify-self: start; font-weight: 550; cursor: pointer }
button:hover, .button:hover { text-decoration: none; filter: brightness(.94) }
.primary, .danger { padding-inline: .9rem; border-color: transparent; background: var(--info); color: var(--card) }
.danger { background: var(--bad) }
label, legend { display: grid; gap: .2rem; padding: 0; font-weight: 550 }
label > :not([type=radio], [type=checkbox]), textarea { width: 100%; font-weight: 400 }
fieldset { border: 0 }
.choice { display: inline-flex; align-items: baseline; gap: .35rem; margin-right: .8rem; font-weight: 400 }
.choice input { margin: 0; accent-color: var(--info) }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: .6rem }
.alone form, .decide form { display: grid; gap: .75rem }

@media (max-width: 60rem) {
  .columns { grid-template-columns: minmax(0, 1fr) }
  /* The buttons stay by the gates that call for them, and the particulars go last. */
  .split > aside { display: contents }
  .split > aside:not(.near) > :last-child { order: 1 }
}
@media (max-width: 40rem) {
  .wrap { padding: 0 .875rem }
  h1 { font-size: 1.25rem }
  /* A phone zooms in on any field with smaller text. */
  input, select { font-size: 1rem }
}
`

/** Cards, lists, badges and charts. */
const PARTS = `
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
.run { justify-self: stretch }
.reach { display: flex; gap: 2px; margin: .3rem 0 }
.reach i { flex: 0 1 2.5rem; height: .45rem; border-radius: 2px; background: var(--line) }
.reach .held { background: var(--tone) }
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

/** Tabs, the search form, rows of pull requests, paging and the checklist. */
const INBOX = `
.tabs { display: flex; flex-wrap: wrap; border-bottom: 1px solid var(--line); margin-bottom: .75rem }
.tabs a { display: flex; align-items: center; justify-content: center; gap: .1rem .4rem; min-height: 2.75rem; padding: 0 .9rem; margin-bottom: -1px; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 550; white-space: nowrap }
.tabs a:hover { color: var(--text); text-decoration: none }
.tabs [aria-current] { border-color: var(--info); color: var(--text) }
.tabs span { padding: 0 .45rem; border-radius: 1rem; background: var(--sunk); font-size: .75rem }
.heading .tabs { margin: 0; border: 0 }
.search { display: grid; grid-template-columns: minmax(0, 1fr) 9.5rem auto auto auto; gap: .5rem }
.search > * { min-width: 0; width: 100%; border-color: var(--edge) }
.pull { display: grid; grid-template-columns: minmax(0, 1fr) 9.75rem; gap: .4rem 1rem }
.pull p { margin-top: .15rem }
.act { display: grid; justify-items: end; align-content: start; gap: .3rem }
.act .button { position: relative; justify-self: end; padding-block: .25rem; font-size: .8125rem; white-space: nowrap }
.pager { display: grid; grid-template-columns: 1fr auto 1fr; align-items: center; gap: .75rem; margin-top: 1rem }
.pager [rel=next] { justify-self: end }
.empty .button { display: block; width: fit-content; margin: .75rem auto 0 }
.narrow { max-width: 46rem; margin: 0 auto }

.step { display: grid; grid-template-columns: 5.75rem minmax(0, 1fr) auto; gap: .3rem .75rem; align-items: baseline; justify-items: start }
.step.next { margin: 0; font-weight: 400; background: color-mix(in srgb, var(--info) 5%, var(--card)) }
.step.next .badge { font-weight: 600 }
.step.done .title { color: var(--muted); font-weight: 400 }
.fold > summary { padding-block: .3rem }

@media (max-width: 40rem) {
  .tabs a { flex: auto; flex-direction: column; padding: .3rem .2rem; font-size: .8125rem }
  .heading > div:has(.tabs) { flex: 1 0 100% }
  .search { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr) }
  .search input { grid-column: 1 / -1 }
  .pull { grid-template-columns: minmax(0, 1fr) }
  .act { display: flex; justify-content: space-between; align-items: center }
  .search > *, .act .button, .pager .button, .step .button, #freezes button { min-height: 2.75rem; align-content: center }
  .step { grid-template-columns: 5.75rem minmax(0, 1fr); gap: .3rem .4rem }
  .step > a { grid-column: 2 }
  .step > a.small { padding-block: .15rem }
}
`

/** Plots, and the tables that hold the same figures. */
const PLOTS = `
.charts + .charts, .comparison { margin-block: .75rem }
.charts .wide { grid-column: 1 / -1 }
.plot { display: block; width: 100%; overflow: visible; font-size: .75rem; fill: var(--muted) }
.plot line { stroke: var(--line) }
.plot rect, .plot circle { fill: var(--tone) }
.plot circle { stroke: var(--card) }
.strip { padding: .7rem .9rem }
:is(.plot, .legend) .warn { --tone: light-dark(#c28400, #e9bb5a) }
.plot .name { fill: var(--text); font-size: .8125rem }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1rem; font-size: .8125rem; color: var(--muted) }
.legend span::before { content: ''; display: inline-block; width: .7em; height: .7em; margin-right: .35rem; border-radius: 2px; background: var(--tone) }
table { width: 100%; margin-top: .4rem; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem 0 .25rem .5rem; text-align: right; font-weight: 400; overflow-wrap: break-word }
tr > :first-child { padding-left: 0; text-align: left }
thead { color: var(--muted); font-size: .8125rem }
tbody tr { border-top: 1px solid var(--line) }
figure table { table-layout: fixed; font-size: .75rem }
.comparison { display: grid; gap: .3rem; padding: .7rem .9rem }
.comparison tbody td { font-size: 1.125rem; font-weight: 600 }
`

/** Heads run down a rail, and each head's signals run along its band. On a phone both run down. */
const TIMELINE = `
.timeline { overflow: hidden }
.timeline > .more { border: 0 }
.timeline summary:focus-visible { outline-offset: -2px }
.band {
  --rail: var(--edge);
  position: relative; display: grid; grid-template-columns: 11.5rem minmax(0, 1fr); gap: .5rem;
  padding: .9rem .9rem .9rem 2.4rem;
  background: repeating-linear-gradient(135deg, transparent 0 7px, color-mix(in srgb, var(--sunk) 60%, transparent) 7px 9px);
}
.band + .band, .more + ol > .band, .more .band { border-top: 1px solid var(--line) }
.band.current { --rail: var(--info); background: color-mix(in srgb, var(--info) 5%, var(--card)) }
.band::before { content: ''; position: absolute; left: calc(1.2rem - 1px); top: 2rem; bottom: -2rem; z-index: 1; border-left: 2px solid var(--edge) }
.band.current::before { display: none }
.band::after {
  content: ''; position: absolute; left: .75rem; top: 1.575rem; z-index: 2; width: .9rem; height: .9rem;
  border: 2px solid var(--rail); border-radius: 50%; background: var(--card);
}
.band.current::after { background: var(--info); box-shadow: 0 0 0 4px color-mix(in srgb, var(--info) 22%, transparent) }
.head h3 { margin-top: .4rem }
.head h3 span { margin-left: .2rem; color: var(--muted); font-size: .75rem }
.current .head h3 span { color: var(--info) }

.track > p { padding-top: .45rem }
.track summary { margin: .45rem 0; font-size: .8125rem }
.track ol { display: grid; grid-template-columns: repeat(auto-fit, minmax(11.5rem, 1fr)); gap: .9rem 0 }
.track details ol { margin-bottom: .9rem }
.mark { position: relative; display: grid; grid-template-columns: 2.25rem auto 1fr; grid-template-rows: auto 1fr; gap: .35rem .4rem; align-items: center }
.mark::after { content: ''; grid-area: 1 / 3; margin-right: .4rem; border-top: 2px dotted var(--edge) }
.current .mark::after { border-top: 2px solid color-mix(in srgb, var(--info) 35%, transparent) }
.mark:last-child::after { display: none }
.mark p { grid-area: 2 / 1 / 3 / 4; align-self: start; padding-right: 1rem; font-size: .8125rem; line-height: 1.4 }
.mark a { color: inherit }
.mark:is(.stale, .ignored):not(.misleads, .blocks) p { color: var(--muted) }
.disc {
  position: relative; display: grid; place-items: center; width: 2.25rem; height: 2.25rem;
  border: 2px solid var(--tone); border-radius: 50%; font-size: 1.05rem; line-height: 1;
  color: var(--tone); background: var(--card);
}
.counted .disc { color: var(--card); background: var(--tone) }
.counted .disc:has(span) { background: color-mix(in srgb, var(--tone) 20%, var(--card)) }
.ambiguous .disc { --tone: var(--warn); border-style: dashed }
:is(.stale, .ignored) .disc { --tone: var(--edge) }
.misleads .disc { border-color: var(--bad); color: var(--muted); font-size: 1.2rem }
.misleads .disc::after { content: ''; position: absolute; inset: calc(50% - 1px) 0; background: var(--bad); box-shadow: 0 0 0 1px var(--card); rotate: 45deg }
.blocks .disc { --tone: var(--bad); color: var(--card); background: var(--bad) }
.blocks p { font-weight: 550 }
:is(.misleads, .blocks) .badge { color: var(--card); background: var(--bad) }

@media (max-width: 40rem) {
  .band { grid-template-columns: minmax(0, 1fr); padding-top: .5rem }
  .band::after { top: 1.175rem }
  .band::before { top: 1.6rem; bottom: -1.6rem }
  .track ol { grid-template-columns: minmax(0, 1fr); gap: .7rem }
  .mark { gap: .1rem .6rem }
  .mark::after { display: none }
  .mark .disc { grid-row: 1 / 3; align-self: start }
  .mark p { grid-column-start: 2; padding: 0 }
}
`

export const STYLE = [BASE, PARTS, INBOX, PLOTS, TIMELINE].join('')
/** Named by its content, so that a browser can keep it until the next upgrade. */
export const STYLE_PATH = `/style-${digest(STYLE).slice(0, 10)}.css`
