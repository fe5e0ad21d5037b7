import { digest } from '../../../util/digest.ts'
import { BASE } from './base.ts'
import { INBOX } from './inbox.ts'
import { PARTS } from './parts.ts'
import { PLOTS } from './plots.ts'
import { TIMELINE } from './timeline.ts'

export const STYLE = [BASE, PARTS, INBOX, PLOTS, TIMELINE].join('')
/** Named by its content, so that a browser can keep it until the next upgrade. */
export const STYLE_PATH = `/style-${digest(STYLE).slice(0, 10)}.css`
