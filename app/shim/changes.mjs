// Tells open pages when a session has changed, so that they ask again. It is one of DSH's own projections.
import manifest from './manifest.json' with { type: 'json' }

/** @typedef {{ context: number, operations: number }} Changes the seq of the last event that bore on each */

const anything = { parse: (/** @type {unknown} */ value) => value }

/** @param {Changes} changes @param {any} event @returns {Changes} the same object if nothing changed */
function apply(changes, { type, seq, surfaceOp }) {
  const isOperation = type.startsWith(manifest.recordPrefix) || (surfaceOp && surfaceOp !== 'append')
  if (isOperation) return { context: seq, operations: seq }
  return type === 'assistant/message' || type.startsWith('turn/') ? { ...changes, context: seq } : changes
}

/** @param {import('./types.js').Context} ctx */
export function announceChanges(ctx) {
  ctx.inject(['connection', 'sessionProjections'], async scope => {
    await scope.get('sessionProjections').register({
      key: 'dshEbb',
      stateVersion: 1,
      stateSchema: anything,
      init: () => ({ context: -1, operations: -1 }),
      apply,
      wire: { viewSchema: anything, view: (/** @type {Changes} */ changes) => changes },
    })
  })
}
