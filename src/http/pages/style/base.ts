/** Colours, type, the page's frame and form controls. */
export const BASE = `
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
