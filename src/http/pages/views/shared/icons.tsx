const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5'
const PATHS = {
  check: 'm3 8.5 3.3 3.3L13 4.7',
  cross: 'm4 4 8 8m0-8-8 8',
  clock: `${RING}M8 4.8V8l2.2 1.5`,
  dot: 'M8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4M8 8v.1',
  dash: 'M4 8h8',
  alert: 'M8 2 1.6 13.5h12.8zM8 6.5v3m0 2v.1',
  merge: 'M4.5 2v12m0-10.5c0 3.5 3 5.5 8 5.5m-2-2.2L12.7 9l-2.2 2.2',
  flag: 'M3.5 14V2.5h9l-2 3 2 3h-9',
  tag: 'M2 2h5.5L14 8.5 8.5 14 2 7.5zm3.2 3.2v.1',
  eye: 'M1.5 8C3 5 5.3 3.7 8 3.7S13 5 14.5 8C13 11 10.7 12.3 8 12.3S3 11 1.5 8M8 7.6v.8',
  speech: 'M2 3h12v8H7.5l-3 3v-3H2z',
  question: 'M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.7M8 12.5v.1',
  slash: `${RING}M3.7 3.7l8.6 8.6`,
  commit: 'M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M1 8h4m6 0h4',
}

export type IconName = keyof typeof PATHS

/** Always beside a word that says the same, so it is hidden from screen readers. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
