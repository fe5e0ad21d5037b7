/** Heads run down a rail, and each head's signals run along its band. On a phone both run down. */
export const TIMELINE = `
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
