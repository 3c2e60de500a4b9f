<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>LoopDesktop</name>
    <message>
      <source>, </source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>--format {format} needs -o FILE.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>--limit must be at least 1.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>--model must be PROVIDER:NAME, such as ollama:qwen3.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>--width must be from {least} to {most}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A chat in this project is busy. Try again when it has finished.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A chat's name cannot be blank.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A chosen skill is not available. Remove it and send again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A long chat can take a few minutes.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A parameter is missing or wrong: {error}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A project must be the full path of a folder.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A project needs a name.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A prompt needs text, an image or a file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A sub-agent is asking.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add to the queue</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow for this chat</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow once</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow this action?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow this change?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow this command?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Always allow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An attached image is damaged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer the approval first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Anywhere</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Appearance</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ask anything, / for commands, @ for files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Asks before every change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Asks before it changes a file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Assistant</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Attach images or text files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Attachment</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Attachments</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Bring the search index up to date, printing progress as JSON lines.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cancel</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changes the project</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changes the project's files without asking</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Clear the selection</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Close</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Collapse, or scroll left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Command palette</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compact</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compact the context</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compacting context</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compacting context · {duration}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compaction cannot be queued.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compaction failed: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compaction was stopped.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Composer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Context compacted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Context: about {used} of {size} tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Context: about {used} tokens. The model's window is unknown.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Context: not measured yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Conversation</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copied</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy as Markdown</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy link address</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy message</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy response</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copying…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Could not copy: the clipboard refused it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dark theme</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Default</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Details</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draw formulas and diagrams for the window.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drawing took too long.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit and send again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit queued prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edited files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edited {done}</source>
      <translation type="unfinished" />
    </message>
    <message numerus="yes">
      <source>Edited {n} files</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message>
      <source>Editing {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Effort</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Expand, or scroll right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export chat</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Exporting…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Extra high</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>File</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Files cannot be opened here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find in chat</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Follow new content</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Following new content</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Full access</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Give something to search for.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>High</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Image</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Include thinking</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Include tool parameters and output</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Indexing stopped before it had finished.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Instructions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Interrupted: this call has no result. It may have run in part or not at all, so check first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It cannot be read: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It could not be fetched: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It has more than {limit} edges.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It has too many pixels: {width} × {height}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is larger than {limit} MiB.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is longer than {limit} characters.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is not a PNG, JPEG, GIF or WebP image.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is not a regular file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is on a Windows drive, which this computer does not have.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is on a network share.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is outside the project and the temporary folder.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is too large to draw.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its content is not {format}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its name is not a valid path.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>JSON</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Jump to a prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Jump to first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Jump to latest</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keyboard shortcuts</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Larger text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Light theme</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>List every saved chat, newest first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Loop takes up to 4 PNG, JPEG, GIF or WebP images, of 3 MiB together.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Loop takes up to 4 text or source files, without control characters.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Loop takes up to 8 skills with a prompt.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Low</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Markdown</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Match case</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Maximum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Medium</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Menu</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Messages</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Minimal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mode</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Never asks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Never asks first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next link or button</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next match</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No Loop server answers at {url}. Start one with “loop web”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No browser could be started for this link.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No longer following</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No matches</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No reply in this chat links to it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No sandbox works on this computer, so this command would run with all your rights.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Off</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only http and https links can be opened.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open a saved session or a Markdown file, or drop one here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open a session or a Markdown file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open file…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open link</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Opening {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Outline</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>PDF</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Page down</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Page up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Parameters</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pasted image</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Permission</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Permissions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Picture</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Plain text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous link or button</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous match</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Queue a follow-up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Queued prompts</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Quit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ran commands</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ran {done}</source>
      <translation type="unfinished" />
    </message>
    <message numerus="yes">
      <source>Ran {n} commands</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message>
      <source>Read files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read only</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read only asks before every change.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read your agents’ conversations</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read your coding agents' conversations.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read {done}</source>
      <translation type="unfinished" />
    </message>
    <message numerus="yes">
      <source>Read {n} files</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message>
      <source>Read {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reconnecting to the Loop server…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reject</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove queued prompt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reply finished. {text}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Request</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Result</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Resume the queue</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retry</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Returned from another branch</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run the built-in agent, speaking ACP on stdio.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Running {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save as…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search prompts, replies and tool calls in all chats.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Searching…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select all</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Send</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Separator</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show thinking</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skipped, because the user stopped the run.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Smaller text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Standard output</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stopped</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stopped by the user.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Subcommands, each with its own --help: {names}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggestions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Summarise earlier turns to free context</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Summarize earlier rounds to free up context</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Summary</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Switch</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Switch to {name}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>System theme</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That answer is not offered for this approval.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That chat is not archived.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That is more than the Loop server accepts at once.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That line is not a JSON-RPC message.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That plan is no longer waiting.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That prompt has already been sent.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server already has another version of this prompt.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server answers only at 127.0.0.1, localhost or [::1].</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server could not do that: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server could not find the earlier messages. Try again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server could not save this chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server did not confirm the prompt. Send it again: it will not run twice.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server did not keep a prompt. It is back in the composer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server did not understand the request. It may be a different version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server does not offer that model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server does not offer that permission.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server does not serve this file. It is missing, too large or outside the project.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server does not serve this image. It is missing, too large or outside the project.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server is changing its provider. Try again in a moment.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server is shutting down.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server no longer has this chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server no longer has this project.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server refused the request because it seemed to come from a web page.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The Loop server restarted. Check whether the prompt arrived before you send it again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent could not reopen its session, so it does not remember earlier turns.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent did not answer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent ended its turn without a reply. Its model may have failed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent gave no reason.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent has nothing to compact yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent is no longer waiting for that answer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent is no longer waiting for those answers.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent is still working.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent reached its limit of steps for one turn.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent refused that choice: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent will be able to change any file and run any command as you, without asking.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent's command has an unclosed quotation mark or escape.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The agent's command is empty.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The arguments are not valid: {error}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat cannot be saved: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat could not be exported: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat must be saved first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat was loaded anew on the Loop server. Try again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat {id} is not open.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The command exited with code {code}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The command timed out after {seconds} s.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The connection failed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The connection to the Loop server is closed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The connection to the Loop server was lost.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The connection to {url} failed. Check the address, and that the server is running.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The context window must be a positive number of tokens.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The draft could not be read: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The draft could not be saved: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The drawing library is not available on this system.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The drawing process stopped.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The export ended unexpectedly.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file does not exist.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file of pins and names is damaged. It was kept as {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file shrank while it was being read.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The first line of {path} is damaged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The folder {path} does not exist.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The image is damaged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The key holds characters that no key has. Copy it again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The keyring refused the key: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model can take only text and PNG, JPEG, GIF or WebP images.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model failed: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model refused to continue.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model sent an empty reply. Try again, or choose another model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model server failed with status {status}. Try again, or choose another model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model server is in trouble.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model's reply broke off before its end. Try again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The offset {offset} is past the end of {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The oldText of edit {n} is not in the file. Read the file again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The oldText of edit {n} occurs more than once. Include more lines.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The permissions changed while the approval waited, so nothing was done.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The pins and names come from a newer Loop Desktop, and cannot be changed here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The program {program} was not found.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The prompt is empty.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The provider is limiting requests.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The provider is limiting requests. Check your quota, or try again later.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The provider must be one of {names}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The queue has changed, so that is no longer possible.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The reply broke off.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The reply failed, and the agent gave no reason.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The reply reached the model's length limit.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The reply was cut short, so this call did not run.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The run broke off.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The run failed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The run failed. {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The run had not finished when this chat was last saved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The saved draft is damaged. It was kept as {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The search index at {path} cannot be used: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The search index was damaged, and is being built again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server answered {status}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server at {url} asks for a login, which is not supported.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server at {url} is not Loop.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server at {url} redirects elsewhere, which is not followed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server at {url} stopped answering.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server is too slow.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server's address must hold no password or query. Give the key separately.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server's address must look like http://127.0.0.1:8080/v1.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The settings come from a newer Loop Desktop. Changes made here will not be saved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The settings could not be read: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The settings could not be saved: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The settings file is damaged, so the defaults are in use. It was kept as {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The summary took too long, so the chat is unchanged. Try /compact again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The summary was empty or cut off, so the chat is unchanged. Try /compact again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The summary was no shorter than the chat. Start a new chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The user rejected this call, so it did not run.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no chat or file named {name}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no display to open a window on. The subcommands, such as export, need none.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no method {name}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no saved chat {id}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no skill named {name}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no tool named {name}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to compact yet: it takes two turns.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to compact yet: the whole chat would be kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to resume.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Thinking</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This agent cannot compact a chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat cannot be compacted.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat cannot do that.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat could not be saved: {reason}. It is kept until you close it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat has no project folder to look for it in.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat is still running. Stop it or wait.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat is too long for one picture. Export it in another format.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat no longer fits the model's context window. Use /compact, choose a model with a larger window, or start a new chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat was saved by a newer Loop Desktop. Update to continue it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This chat's draft comes from a newer Loop Desktop. A new one will not be saved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This command would run outside the sandbox, with all your rights.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This computer has no keyring, so the key cannot be saved. Set {variable} before starting Loop Desktop.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This kind of address is not opened.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This message has no text to copy.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This model does not offer that effort.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This model does not take images.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This prompt was not delivered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This reply broke off, and was asked for again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This session was saved by OpenCode 2, which is not supported yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This version of Loop cannot do that.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Time and actions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tools</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tried again after: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Two of the edits overlap. Join them into one.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type a command</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unexpected failure: {error}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Untitled</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Untitled chat</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use tool {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Used tool {done}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Used tools</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Used {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Using tool {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Usual text size</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>View</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wait for compaction to finish, or stop it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wait for the agent to finish.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Web page</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>While reading</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Whole word</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>With full access the agent changes any file and runs any command without asking.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Workspace write</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Write a chat out as text, data or a picture.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Write {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Writing {target}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wrote files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wrote {done}</source>
      <translation type="unfinished" />
    </message>
    <message numerus="yes">
      <source>Wrote {n} files</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message>
      <source>Wrote {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You stopped after {duration}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You stopped this reply</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>a transcript, a Markdown file or a project folder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>a transcript, a Markdown file, or an id that `list` prints</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add each collapsed thinking row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add every tool's parameters and output</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>command</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>default: read-only</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>default: standard output</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>default: the model's own, if known</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>default: the output file's extension, else txt</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>default: the provider's own server</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>failed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>for pictures</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>for pictures; default: 900</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>list the files that could not be read instead</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>no result</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>pi gave no reason.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>print a JSON list</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>print at most this many chats</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>require_escalated needs a justification.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>running</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>show this help message and exit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>stopped</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>succeeded</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>waiting</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>words that must all be in one message, taken literally</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{advice} The server said: {said}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} closed its connection.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} could not reopen this session: {reason}
If Retry cannot either, it starts a new one.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} could not start a session: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} did not answer when it was started. Does it speak ACP?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} does not accept images.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} exited with status {code}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} has gone silent. You can wait, stop it, or retry.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} is not installed. Install it with: {command}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} is not running.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} needs you to sign in. Do that, then retry.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} needs you to sign in. Run “{command}” in a terminal, then retry.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} speaks another version of ACP than version 1.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} was ended by signal {number}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{agent} wrote something that is not the Agent Client Protocol.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{cause} This is what it held when last read.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{cause} Trying again in {seconds} s…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count} tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count}, paused</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{first} and {last}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} cannot be used: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} does not exist, as a file or as the id of a chat.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} is empty.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} is not a file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} is too large: a text file may be up to {n} MiB.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} is too large: an image may be up to {n} MiB.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{number} of {total}</source>
      <translation type="unfinished" />
    </message>
    <message numerus="yes">
      <source>{n} damaged lines of history were left out.</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} more wait</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} prompts queued</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} records in this file could not be read and are not shown.</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools failed</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools have no result</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools stopped</source>
      <translation type="unfinished">
        <numerusform />
      </translation>
    </message>
    <message>
      <source>{n}%</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} cannot be read: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} cannot be written: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} changed while the approval waited, so nothing was written.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} comes from a newer Loop Desktop.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} could not be read: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} does not exist.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} holds no such session.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is a Loop session of version {version}. Only versions 2 and 3 are supported.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is a binary file, not a transcript or Markdown.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is a database, but not one of OpenCode's.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is a folder, not a transcript.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is compressed, and damaged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is cut short or damaged: it is not valid JSON.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is damaged or cannot be read.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is damaged. Mend it or delete it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is damaged: it does not hold the messages that meta.json describes.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is empty.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is in Loop Desktop's own storage, which tools cannot change.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is in an unknown format: not a supported transcript, and not Markdown.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is not a regular file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is not a text file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is outside the project.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} is the chat itself. Choose another output file.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} was saved by a newer Loop Desktop.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{program} could not be started: {reason}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{program} is a batch file, which cannot safely take these arguments.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{url} did not accept the key. Enter a valid one in the model's settings, or set {variable}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{url} does not answer like a model server. Check the address; most end in /v1.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{url} has no model {name}. Check the name and the address.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{url} is not a server's address. It should look like {usual}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{value} is not a choice for {option}.</source>
      <translation type="unfinished" />
    </message>
  </context>
</TS>
