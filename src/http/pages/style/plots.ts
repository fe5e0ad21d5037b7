/** Plots, and the tables that hold the same figures. */
export const PLOTS = `
.charts + .charts, .comparison { margin-block: .75rem }
.charts .wide { grid-column: 1 / -1 }
.plot { display: block; width: 100%; overflow: visible; font-size: .75rem; fill: var(--muted) }
.plot line { stroke: var(--line) }
.plot rect { fill: var(--tone) }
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
