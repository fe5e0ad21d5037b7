/** Makes the workflows that test pull requests run on the train too. It edits their text, so comments and layout stay. */

import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parse,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { TRAIN_BRANCHES } from '../../core/messages/gates/base.ts'
import { parseWorkflow, runsOnPush, type Workflow } from '../../doctor/train/workflow.ts'
import { trainBranch } from '../../github/base/names.ts'
import { readYaml } from '../../policy/parsing/document.ts'
import { type Files, type Splice, spliced } from './files.ts'

const FOLDER = '.github/workflows'
const PATTERN = `'${TRAIN_BRANCHES}'`

export interface TrainCi {
  /** The workflows that will run on the train. */
  running: Workflow[]
  /** The others that test pull requests, each with the reason that it was left alone. */
  left: { path: string; why: string }[]
}

export function addTrainTriggers(files: Files, base: string): TrainCi {
  const names = files.has(FOLDER) ? readdirSync(join(files.root, FOLDER)).sort() : []
  const ci: TrainCi = { running: [], left: [] }
  for (const path of names
    .filter((name) => /\.ya?ml$/i.test(name))
    .map((name) => `${FOLDER}/${name}`)) {
    files.edit(path, (text) => {
      const source = text ?? ''
      const workflow = read(path, source)
      if (!workflow || !testsPulls(workflow, source)) return source
      const isReady = runsOnPush(workflow, trainBranch(base, 1))
      const doubt = isReady ? undefined : doubtAbout(source)
      const edited = isReady || doubt ? source : withTrigger(source)
      const result = parseWorkflow(path, edited)
      if (result && runsOnPush(result, trainBranch(base, 1)) && onlyAdds(source, edited)) {
        ci.running.push(result)
        return edited
      }
      ci.left.push({ path, why: doubt ?? 'its "on" cannot be edited safely' })
      return source
    })
  }
  return ci
}

/** Null for a file that is all comments, which is a common way to turn a workflow off. */
function read(path: string, source: string): Workflow | null {
  const yaml = readYaml(source)
  if (!yaml.ok) throw new Error(yaml.problem)
  const workflow = parseWorkflow(path, source)
  if (!workflow && yaml.value !== null)
    throw new Error('It is not a workflow: check its "on" and "jobs".')
  return workflow
}

function testsPulls(workflow: Workflow, source: string): boolean {
  const types: unknown = parse(source).on.pull_request?.types ?? 'synchronize'
  const onEachHead =
    workflow.events.includes('pull_request') && [types].flat().includes('synchronize')
  return onEachHead || runsOnPush(workflow, 'any-topic')
}

const NEEDS_PULL =
  /github\.event\.(pull_request|number)\b|uses:.*(labeler|dependency-review|pull-request|pr-title|claude-code-action)/
const ONLY_ON_PUSH = /event_name *(== *'push'|!= *'pull_request')/

/** The same condition also names the branch, or already lets the repository's own pull requests through. */
const NO_NEW_RUN = /github\.ref(_name)? *==|\|\|.*pull_request\.head\.repo/

/** A workflow that fails without a pull request would stop the train, and one that deploys on any push would deploy it. */
function doubtAbout(source: string): string | undefined {
  const lines = source.split('\n').filter((line) => !/^\s*#/.test(line))
  if (lines.some((line) => ONLY_ON_PUSH.test(line) && !NO_NEW_RUN.test(line)))
    return 'part of it runs on any push, and may deploy'
  if (lines.some((line) => NEEDS_PULL.test(line) && !/\|\||\bif:|\bgroup:/.test(line)))
    return 'it needs a pull request'
  return undefined
}

/** An edit inside an anchor would also change each place that refers to it. */
function onlyAdds(source: string, edited: string): boolean {
  const parts = (text: string): unknown => {
    const { on, ...rest } = parse(text)
    const named = typeof on === 'object' && !Array.isArray(on)
    const events = named ? on : Object.fromEntries([on].flat().map((event) => [event, null]))
    return { ...rest, on: { ...events, push: null } }
  }
  return isDeepStrictEqual(parts(source), parts(edited))
}

const pairOf = (map: unknown, key: string): Pair | undefined =>
  isMap(map) ? map.items.find((pair) => isScalar(pair.key) && pair.key.value === key) : undefined
const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0
const endOf = (node: unknown): number => (isNode(node) && node.range?.[1]) || 0

function withTrigger(source: string): string {
  const root = parseDocument(source).contents
  const lineEnd = (at: number): number => at + source.slice(at).search(/\r?\n|$/)
  const lineStart = (at: number): number => source.lastIndexOf('\n', at) + 1
  const marginAt = (at: number): string => /^ */.exec(source.slice(lineStart(at)))?.[0] ?? ''
  const step = /^ +(?=[\w'"])/m.exec(source)?.[0] ?? '  '
  const branches = `branches: [${PATTERN}]`
  const pushAt = (margin: string): string => `\n${margin}push:\n${margin}${step}${branches}`

  /** Puts an entry first in the map that is this pair's value. */
  function first(
    pair: Pair,
    map: YAMLMap,
    inline: string,
    block: (margin: string) => string,
  ): Splice[] {
    const at = startOf(map.items[0]?.key)
    return map.flow
      ? [{ at, text: `${inline}, ` }]
      : [{ at: lineEnd(endOf(pair.key)), text: block(marginAt(at)) }]
  }

  /** `on` is one event or a list of them, and must become a map. */
  function asMap(on: Pair, events: Node): Splice[] {
    const items = isSeq(events) ? events.items : [events]
    if (isSeq(events) && !events.flow) {
      const margin = marginAt(startOf(items[0])) || step
      const keys = items.map((item) => ({
        at: lineStart(startOf(item)),
        end: endOf(item),
        text: `${margin}${item}:`,
      }))
      return [{ at: lineEnd(endOf(on.key)), text: pushAt(margin) }, ...keys]
    }
    if (source.slice(endOf(on.key), endOf(events)).includes('#')) return []
    const text = items.map((item) => `\n${step}${item}:`).join('') + pushAt(step)
    return [
      { at: endOf(on.key), end: endOf(events), text: ':' },
      { at: lineEnd(endOf(events)), text },
    ]
  }

  function last(list: YAMLSeq): Splice[] {
    const at = endOf(list.items.at(-1))
    return list.flow
      ? [{ at, text: `, ${PATTERN}` }]
      : [{ at: lineEnd(at), text: `\n${marginAt(at - 1)}- ${PATTERN}` }]
  }

  function splices(): Splice[] {
    const on = pairOf(root, 'on')
    if (!on || !isNode(on.value)) return []
    if (!isMap(on.value)) return asMap(on, on.value)
    const push = pairOf(on.value, 'push')
    if (!push) return first(on, on.value, `push: { ${branches} }`, pushAt)
    if (!isMap(push.value) || pairOf(push.value, 'branches-ignore')) return []
    const list = pairOf(push.value, 'branches')?.value
    if (!list) return first(push, push.value, branches, (margin) => `\n${margin}${branches}`)
    if (isSeq(list)) return last(list)
    if (!isScalar(list)) return []
    return [
      { at: startOf(list), text: '[' },
      { at: endOf(list), text: `, ${PATTERN}]` },
    ]
  }

  return spliced(source, ...splices())
}
