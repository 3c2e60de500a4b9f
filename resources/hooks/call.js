// Written by Loop Desktop, to take a checkpoint around each turn. `loop-desktop hooks remove` takes it away.
import { spawn } from "node:child_process"

// It never throws, and never waits for long.
const call = (kind, payload) =>
  new Promise((done) => {
    if (process.env.$mark) return done()
    const timer = setTimeout(done, $timeout)
    const finish = () => (clearTimeout(timer), done())
    try {
      const words = [$script, "$agent", kind, "$seconds", String(process.pid)]
      const child = spawn($shell, words, { stdio: ["pipe", "ignore", "ignore"], windowsHide: true })
      child.on("error", finish).on("close", finish)
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(payload))
    } catch {
      finish()
    }
  })
