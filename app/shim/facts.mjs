// What only the running host knows, for the engine to decide on (see `domain/pressure/host.py`).

/** @import { Agent, Context } from './types.js' */

/** A service as this agent has it: from its preset, if that brings one. @param {Context} ctx @param {Agent} agent @param {string} name */
export const serviceFor = (ctx, agent, name) => ctx.get('agentPresets')?.serviceFor(agent, name) ?? ctx.get(name)

/** @param {Context} ctx @returns {string | undefined} */
export const sessionsFolder = ctx => ctx.get('sessionPersistence')?.root

/**
 * @param {Context} ctx @param {Agent} agent
 * @param {boolean} [isSdkScripted] whether an SDK program waits for the last answer; by default, any does
 */
export function factsOf(ctx, agent, isSdkScripted = ctx.get('sdkAppStartup') !== undefined) {
  const { origin } = agent.session.header
  const spill = [...ctx.get('loader').entries()].find((/** @type {any} */ entry) => entry.options.id === 'spill-policy')
  return {
    hasPersistence: ctx.get('sessionPersistence') !== undefined,
    sessionsFolder: sessionsFolder(ctx),
    isSubagent: origin === 'subagent',
    isSide: origin === 'side',
    isScripted: isSdkScripted || ['headlessStartup', 'acpAppStartup'].some(name => ctx.get(name) !== undefined),
    canRead: ctx.tools.get('shake_read', agent) !== undefined,
    canCompress: ctx.tools.get('compress', agent) !== undefined,
    compaction: serviceFor(ctx, agent, 'compaction')?.config ?? null,
    spillTokens: spill?.options.config?.maxInlineTokens ?? null,
  }
}

/** The usage that DSH's own compaction is about to look at. @param {Context} ctx @param {Agent} agent */
export const meteredTokens = (ctx, agent) =>
  serviceFor(ctx, agent, 'compaction') && serviceFor(ctx, agent, 'tokenMeter')?.measure(agent.session).totalTokens
