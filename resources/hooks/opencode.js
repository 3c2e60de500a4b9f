const KINDS = {
  "session.idle": "end",
  "session.execution.succeeded": "end",
  "session.execution.failed": "end",
  "session.execution.interrupted": "end",
  "permission.asked": "ask",
  "question.asked": "ask",
  "form.created": "ask",
  "permission.replied": "go-on",
  "question.replied": "go-on",
  "question.rejected": "go-on",
  "form.replied": "go-on",
  "form.cancelled": "go-on",
}

// Follows the sessions of one folder. OpenCode does not wait for an event, so the calls are kept in order here.
const follow = (cwd, parentOf) => {
  const turns = new Map()
  let pending = Promise.resolve()
  const inOrder = (work) => (pending = pending.then(work).catch(() => {}))
  const rootOf = async (id) => {
    const parent = await parentOf(id)
    return parent ? rootOf(parent) : id
  }
  return {
    prompted: (session_id, id, prompt) =>
      inOrder(async () => {
        if (await parentOf(session_id)) return
        if (!turns.has(session_id)) turns.set(session_id, id)
        await call("start", { session_id, cwd, prompt, turn_id: turns.get(session_id) })
      }),
    happened: (type, data) => {
      const kind = KINDS[type]
      const id = data?.sessionID ?? data?.form?.sessionID
      if (!kind || !id) return
      return inOrder(async () => {
        const session_id = kind === "end" ? id : await rootOf(id)
        if (kind === "end" ? turns.delete(id) : turns.has(session_id)) await call(kind, { session_id, cwd })
      })
    },
    closed: () =>
      inOrder(async () => {
        for (const session_id of turns.keys()) await call("quit", { session_id, cwd })
        turns.clear()
      }),
  }
}

export default {
  id: "loop-desktop",

  // OpenCode 1
  server: async ({ directory, client }) => {
    const sessions = follow(directory, async (id) => (await client.session.get({ path: { id } })).data?.parentID)
    return {
      "chat.message": async (input, { message, parts }) => {
        await sessions.prompted(input.sessionID, message?.id, parts?.find((part) => part.type === "text")?.text)
      },
      event: async ({ event }) => void sessions.happened(event.type, event.properties),
      dispose: sessions.closed,
    }
  },

  // OpenCode 2
  setup: async (context) => {
    if (!context.session?.hook || !context.event?.subscribe) return
    const parentOf = async (sessionID) => (await context.session.get({ sessionID })).parentID
    const sessions = follow(context.location.directory, parentOf)
    const stopping = new AbortController()
    const listen = async () => {
      for await (const event of context.event.subscribe({ signal: stopping.signal }))
        sessions.happened(event.type, event.data)
    }
    listen().catch(() => {})
    await context.session.hook("prompt", (sent) => sessions.prompted(sent.sessionID, sent.messageID, sent.prompt?.text))
    return async () => {
      await sessions.closed()
      stopping.abort()
    }
  },
}
