// Stands for another compaction backend, whose settings share only their names with DSH's own.
export const name = 'odd-compaction'

/** @param {any} ctx */
export function apply(ctx) {
  ctx.provide('compaction', { config: { thresholdRatio: null, modelPolicies: 'none' } })
}
