/** The files of a clone, and the edits planned for them. Nothing is written until `write`, which writes all or none. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { messageOf } from '../terminal/io.ts'

const MAX_BYTES = 1024 * 1024
const BOM = '\ufeff'

export interface Change {
  /** From the clone's root, with links followed. */
  path: string
  /** Null for a new file. */
  before: string | null
  after: string
}

/** Replaces the text from `at` to `end`, or inserts at `at`. */
export interface Splice {
  at: number
  end?: number
  text: string
}

/** Added lines end as the file's first line does. Every other byte stays. */
export function spliced(source: string, ...splices: Splice[]): string {
  const newline = /\r?\n/.exec(source)?.[0] ?? '\n'
  return splices
    .map((splice, order) => ({ ...splice, order }))
    .sort((a, b) => b.at - a.at || b.order - a.order)
    .reduce(
      (all, { at, end = at, text }) =>
        all.slice(0, at) + text.replaceAll('\n', newline) + all.slice(end),
      source,
    )
}

export class Files {
  readonly root: string
  readonly #changes = new Map<string, Change>()

  constructor(root: string) {
    this.root = realpathSync(root)
  }

  get changes(): Change[] {
    return [...this.#changes.values()]
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path))
  }

  /** With the edits so far, and without a byte order mark. Null if there is no such file. */
  read(path: string): string | null {
    const real = naming(path, () => this.#follow(path))
    const text = this.#changes.get(real)?.after ?? naming(path, () => this.#onDisk(real))
    return text?.replace(/^\ufeff/, '') ?? null
  }

  /** An error from `edit` is reported under the file's name. */
  edit(path: string, edit: (text: string | null) => string): void {
    const text = this.read(path)
    const edited = naming(path, () => edit(text))
    if (edited === text) return
    const real = this.#follow(path)
    const before = this.#onDisk(real)
    const after = before?.startsWith(BOM) ? BOM + edited : edited
    this.#changes.set(real, { path: real, before, after })
  }

  /** Writes each text beside its file first, so that a full disk or a locked folder changes nothing. */
  write(): void {
    const undo: (() => void)[] = []
    try {
      for (const change of this.changes) naming(change.path, () => this.#draft(change, undo))
      for (const { path, before } of this.changes) {
        const file = join(this.root, path)
        naming(path, () => renameSync(draftOf(file), file))
        undo.push(() => (before === null ? rmSync(file) : writeFileSync(file, before)))
      }
    } catch (error) {
      for (const step of undo.reverse()) step()
      throw error
    }
  }

  #draft({ path, before, after }: Change, undo: (() => void)[]): void {
    const file = join(this.root, path)
    if (this.#onDisk(path) !== before) throw new Error('It was changed while this command ran.')
    const folder = mkdirSync(dirname(file), { recursive: true })
    if (folder) undo.push(() => rmSync(folder, { recursive: true }))
    writeFileSync(draftOf(file), '', { flag: 'wx' })
    undo.push(() => rmSync(draftOf(file), { force: true }))
    writeFileSync(draftOf(file), after)
    if (before !== null) chmodSync(draftOf(file), statSync(file).mode)
  }

  /** CLAUDE.md is often a link to AGENTS.md, and must stay one. */
  #follow(path: string): string {
    const resolve = (file: string): string =>
      lstatSync(file, { throwIfNoEntry: false })
        ? realpathSync(file)
        : join(resolve(dirname(file)), basename(file))
    const real = relative(this.root, resolve(join(this.root, path)))
    if (real.split(sep)[0] === '..') throw new Error('It is a link to a place outside this clone.')
    return real.replaceAll(sep, '/')
  }

  #onDisk(path: string): string | null {
    const file = join(this.root, path)
    const found = statSync(file, { throwIfNoEntry: false })
    if (!found) return null
    if (!found.isFile()) throw new Error('It is not a file.')
    if (found.size > MAX_BYTES) throw new Error('It is larger than 1 MB.')
    const bytes = readFileSync(file)
    const text = bytes.toString('utf8')
    if (text.includes('\0') || !bytes.equals(Buffer.from(text))) throw new Error('It is not UTF-8.')
    return text
  }
}

const draftOf = (file: string): string => `${file}.clearhead-new`

export function naming<T>(path: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new Error(`Nothing was written, because of ${path}. ${messageOf(error)}`)
  }
}
