// Most steps need nothing from the engine. It says how far the session can grow before one might, and until then
// we do not ask it.
import manifest from './manifest.json' with { type: 'json' }

/** @import { Quiet, Reply, Session } from './types.js' */

/** @type {WeakMap<Session, Quiet & { seq: number, config: string }>} */
const spells = new WeakMap()

/** @param {Session} session @param {Reply} reply @param {unknown} config the one that it was decided under */
export function noteQuiet(session, { quiet, seq }, config) {
  if (quiet) spells.set(session, { ...quiet, seq, config: JSON.stringify(config) })
  else spells.delete(session)
}

/** Whether all that was logged since stays within the engine's bounds. @param {Session} session @param {unknown} config */
export function isQuiet(session, config) {
  const spell = spells.get(session)
  if (!spell || spell.config !== JSON.stringify(config)) return false
  for (; spell.seq < session.seq; spell.seq++) {
    const { type, data, surfaceOp } = session.eventAt(spell.seq)
    if (manifest.loudTypes.some(prefix => type.startsWith(prefix))) return false
    if (!surfaceOp) continue
    const message = JSON.stringify(data.message ?? data)
    if (manifest.loudTexts.some(text => message.includes(text))) return false
    spell.chars -= message.length
    const usage = manifest.usageFields.reduce((sum, field) => sum + (data.usage?.[field] ?? 0), 0)
    if (surfaceOp !== 'append' || spell.chars < 0 || usage > spell.usage) return false
    if (type !== 'assistant/message') continue
    if (spell.requests !== null && --spell.requests < 0) return false
    if (data.usage && (data.usage.cacheReadTokens ?? 0) < spell.leastHit) return false
  }
  return true
}
