const KINDS = { session_start: "open", before_agent_start: "start", agent_settled: "end", session_shutdown: "quit" }

export default (pi) => {
  for (const [name, kind] of Object.entries(KINDS))
    pi.on(name, async (event, { cwd, sessionManager: session }) => {
      try {
        const transcript_path = session.getSessionFile()
        await call(kind, { session_id: session.getSessionId(), transcript_path, cwd, prompt: event.prompt })
      } catch {}
    })
}
