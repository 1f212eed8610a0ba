// Puts our slash commands into DSH's menu, in the user's language.

/** @import { Context } from './types.js' */
/** @typedef {{ name: string, description: Record<import('./language.mjs').Language, string>, hint?: string }} Command */

/**
 * @param {Context} ctx @param {Command[]} commands @param {() => import('./language.mjs').Language} language
 * @param {(name: string, call: any) => unknown} run
 * @returns {() => void} writes the menu again, as after a change of language
 */
export function offerCommands(ctx, commands, language, run) {
  let renew = () => {}
  ctx.inject(['commands'], scope => {
    const register = () =>
      commands.map(({ name, description, hint }) =>
        scope.get('commands').register({
          name,
          description: description[language()],
          ...(hint && { input: { hint } }),
          handler: (/** @type {any} */ call) => run(name, call),
        }))
    let withdrawals = register()
    renew = () => {
      for (const withdraw of withdrawals) withdraw()
      withdrawals = register()
    }
    scope.on('settings/document-updated', row => void (['dsh-ebb', 'locale'].includes(row) && renew()))
  })
  return () => renew()
}
