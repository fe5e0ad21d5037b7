/**
 * Plots as SVG. Horizontal positions are percentages, so a plot fills any width while its text keeps
 * its size. Colours come from the style sheet, and so follow the theme.
 */
import type { Child, PropsWithChildren } from 'hono/jsx'
import type { Tone } from './parts.tsx'

const [HEIGHT, TOP, FLOOR] = [160, 16, 138]
/** The share of the width that is left for the vertical axis's labels. */
const AXIS = 7
const BAR_ROW = 34

const percent = (value: number): string => `${value.toFixed(2)}%`

interface FigureProps {
  title: string
  summary: string
  /** The same figures as text. The first row holds the headings. */
  table: (string | number)[][]
  wide?: boolean
}

export function Figure({ title, summary, table, wide, children }: PropsWithChildren<FigureProps>) {
  const [headings = [], ...rows] = table
  return (
    <figure class={wide ? 'card wide' : 'card'}>
      <figcaption>
        {title} <span class="muted">{summary}</span>
      </figcaption>
      {rows.length === 0 ? (
        <p class="muted small">None in this period.</p>
      ) : (
        <>
          {children}
          <details class="footnote">
            <summary>Show as a table</summary>
            <Table headings={headings} rows={rows} />
          </details>
        </>
      )}
    </figure>
  )
}

export function Table({ headings, rows }: { headings: Child[]; rows: Child[][] }) {
  return (
    <table>
      <thead>
        <tr>{headings.map((heading) => (heading ? <th scope="col">{heading}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map(([name, ...cells]) => (
          <tr>
            <th scope="row">{name}</th>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

export interface Column {
  /** Shown under the column, if there is room for it. */
  label: string | null
  /** Shown when the pointer rests on it. */
  title: string
  /** Stacked from the bottom up. */
  parts: [Tone, number][]
}

/** The least round number, with a whole half, that is not below `most`. */
function ceilingOf(most: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 2 || 1)))
  return Math.max(step, Math.ceil(most / step) * step)
}

export function Columns({ label, columns }: { label: string; columns: Column[] }) {
  const sumOf = (parts: Column['parts']): number => parts.reduce((sum, [, n]) => sum + n, 0)
  const ceiling = ceilingOf(Math.max(...columns.map(({ parts }) => sumOf(parts))))
  const y = (value: number): number => Math.round(FLOOR - ((FLOOR - TOP) * value) / ceiling)
  const slot = (100 - AXIS) / columns.length
  const width = Math.min(slot * 0.72, 10)
  return (
    <svg class="plot" role="img" aria-label={label} height={HEIGHT}>
      {[0, ceiling / 2, ceiling].map((value) => (
        <>
          <line x1={percent(AXIS)} x2="100%" y1={y(value) + 0.5} y2={y(value) + 0.5} />
          <text x={percent(AXIS - 1.5)} y={y(value) + 4} text-anchor="end">
            {value}
          </text>
        </>
      ))}
      {columns.map(({ label, title, parts }, index) => {
        const middle = AXIS + slot * (index + 0.5)
        return (
          <g>
            <title>{title}</title>
            {parts.map(([tone, n], i) => {
              const below = sumOf(parts.slice(0, i))
              const height = Math.max(1, y(below) - y(below + n))
              const x = percent(middle - width / 2)
              return (
                n > 0 && (
                  <rect
                    class={tone}
                    x={x}
                    y={y(below) - height}
                    width={percent(width)}
                    height={height}
                  />
                )
              )
            })}
            {label && (
              <text
                x={percent(middle > 95 ? 100 : middle)}
                y={FLOOR + 16}
                text-anchor={middle > 95 ? 'end' : 'middle'}
              >
                {label}
              </text>
            )}
          </g>
        )
      })}
    </svg>
  )
}

export function Bars({ label, bars }: { label: string; bars: [string, number, string][] }) {
  const most = Math.max(...bars.map(([, value]) => value)) || 1
  return (
    <svg class="plot" role="img" aria-label={label} height={bars.length * BAR_ROW}>
      {bars.map(([name, value, text], i) => (
        <>
          <text class="name" y={i * BAR_ROW + 14}>
            {name}
          </text>
          <text x="100%" y={i * BAR_ROW + 14} text-anchor="end">
            {text}
          </text>
          <rect
            class="info"
            y={i * BAR_ROW + 20}
            width={percent(Math.max(0.5, (100 * value) / most))}
            height="8"
            rx="2"
          />
        </>
      ))}
    </svg>
  )
}
