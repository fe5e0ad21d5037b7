export interface Row {
  measure: string
  target: string
  figure: string
  /** Unset where there is no target. */
  met?: boolean
}

export interface Result {
  rows: Row[]
  /** Markdown that explains the figures. */
  detail: string
}

export const SECOND = 1000
export const MINUTE = 60 * SECOND

export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0)

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN

export const show = (value: number, digits = 0) =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })

export function tableRow(cells: (string | number)[]): string {
  return `| ${cells.map((cell) => (typeof cell === 'number' ? show(cell) : cell)).join(' | ')} |`
}

export function table(head: string[], rows: (string | number)[][]) {
  return [head, head.map(() => '---'), ...rows].map(tableRow).join('\n')
}

/** Works through the items, `width` at a time. */
export async function pool<T>(items: T[], width: number, work: (item: T) => Promise<unknown>) {
  const queue = items.values()
  const lane = async () => {
    for (const item of queue) await work(item)
  }
  await Promise.all(Array.from({ length: width }, lane))
}
