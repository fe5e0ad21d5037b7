/** Tabs, the search form, rows of pull requests, paging and the checklist. */
export const INBOX = `
.tabs { display: flex; border-bottom: 1px solid var(--line); margin-bottom: .75rem }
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

.step { display: grid; grid-template-columns: 5.25rem minmax(0, 1fr) auto; gap: .3rem .75rem; align-items: baseline; justify-items: start }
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
  .step { grid-template-columns: 5.25rem minmax(0, 1fr); gap: .3rem .4rem }
  .step > a { grid-column: 2 }
  .step > a.small { padding-block: .15rem }
}
`
