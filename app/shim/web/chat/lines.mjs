// The plain lines that say what dsh-ebb did: at the end of a turn, and where a reminder began one.
import { fill, h, NAME, ui } from '../dsh.mjs'
import { manifest } from '../server.mjs'
import { useLook } from '../session.mjs'
import { openTab } from '../tab/open.mjs'
import { useWords } from '../words.mjs'

const NODES = 'conversation.chat.node'
const TRIGGER = 'turn-trigger'
const icon = () => h(ui.IconArchiveOutlineRegular, { size: 14 })

/** @param {import('../session.mjs').SessionProps & { turn: { turn: number } }} props */
function Operations(props) {
  const say = useWords(manifest.chat)
  const lines = useLook(props, 'chat', {}, 'operations').view?.byTurn[props.turn.turn] ?? []
  return lines.map((/** @type {{ text: string, operation: string }} */ { text, operation }) =>
    h('button', { key: operation, type: 'button', className: 'dsh-ebb-note', title: say('details'), onClick: () => openTab({ operation }) },
      icon(), h('span', null, text), h(ui.IconChevronRightOutlineRegular, { size: 12 })))
}

/** @param {any} ctx */
export function mountLines(ctx) {
  /** DSH has one view for all that begins a turn unasked. We stand in front of it, and pass on what is not ours. @param {any} props */
  function Trigger(props) {
    const say = useWords(manifest.chat)
    if (props.node.key.includes(manifest.statusIdPrefix)) return h('div', { className: 'dsh-ebb-note' }, icon(), say('reminder'))
    const next = ctx.slots.entries(NODES).find((/** @type {any} */ entry) => entry.options.key === TRIGGER && entry.component !== Trigger)
    return h(next.component, props)
  }

  fill(ctx, 'conversation.chat.turnTail', { id: NAME }, Operations)
  fill(ctx, NODES, { key: TRIGGER, priority: -1, locale: 'chat' }, Trigger)
}
