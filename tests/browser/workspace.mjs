// Makes the web app of the PyPI build usable, and gives it a workspace. That build packs the directory picker
// where the workspace controller cannot find it, so this loads the controller with that one import redirected.
import * as modules from 'node:module'

const PACKAGES = 'file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/@deepseek-ai/'
const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const PACKED_PICKER = `${PACKAGES}dsh-host-directory-picker-browse/node_modules/${PICKER}/lib/index.js`
const CONTROLLER = `${PACKAGES}dsh-web-app/node_modules/@deepseek-ai/dsh-api-workspace-controller/lib/index.js`

export const inject = ['workspaceRegistry']

/** @param {any} ctx @param {{ folder: string, sessions: string[] }} config `sessions` are stored ones to list there */
export async function apply(ctx, { folder, sessions }) {
  modules.registerHooks({
    resolve: (specifier, context, next) =>
      specifier === PICKER ? { url: PACKED_PICKER, shortCircuit: true } : next(specifier, context),
  })
  const controller = await import(CONTROLLER)
  ctx.plugin(controller.default ?? controller, {})
  const workspace = await ctx.workspaceRegistry.create(folder)
  for (const session of sessions) await workspace.attachSession(session)
}
