<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.loop_desktop.LoopDesktop</id>
  <name>Loop Desktop</name>
  <summary>Read, watch and drive your coding agents</summary>
  <summary xml:lang="zh_CN">阅读、查看并驱动你的编程智能体</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Loop Desktop authors</developer_name>
  <description>
    <p>
      One window for the conversations of Loop, pi, Claude Code, Codex, OpenCode, Gemini CLI, Copilot CLI and Qwen Code.
      It reads what they have saved, watches them while they write, and drives them. It shows what they changed, and takes
      any of it back. It has a built-in agent for people who have none.
    </p>
  </description>
  <launchable type="desktop-id">loop-desktop.desktop</launchable>
  <provides>
    <binary>loop-desktop</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
