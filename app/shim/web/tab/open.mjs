// Opening the Ebb tab from the chat.

export const TAB_LABEL = 'Ebb'

/** @typedef {{ operation?: string }} Focus */

/** @type {Focus} */
let wanted = {}

/** DSH gives the chat's slots no way to change the view, so this presses the tab as the user would. @param {Focus} [focus] */
export function openTab(focus = {}) {
  wanted = focus
  const tabs = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-conversation-tabs] [role=tab]'))
  Array.from(tabs).find(tab => tab.textContent === TAB_LABEL)?.click()
}

/** What the tab was opened for. It is given once. */
export function takeFocus() {
  const focus = wanted
  wanted = {}
  return focus
}
