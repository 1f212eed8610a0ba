// All that dsh-ebb adds to DSH's web app.
import { mountCard } from './card/index.mjs'
import { mountChat } from './chat/index.mjs'
import { mountTab } from './tab/index.mjs'

/** @param {any} ctx */
export function mount(ctx) {
  mountCard(ctx)
  mountChat(ctx)
  mountTab(ctx)
}
