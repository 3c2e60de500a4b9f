; Installs for the current user, so it needs no administrator.
; makensis -DVERSION=1.2.3 -DDIST=<PyInstaller's output folder, absolute> installer.nsi

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
!include LogicLib.nsh
!include MUI2.nsh

!define NAME "Loop Desktop"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\loop-desktop"

Name "${NAME}"
OutFile "${DIST}\loop-desktop-${VERSION}-setup.exe"
; There is no choice of folder, because upgrading and uninstalling delete from it.
InstallDir "$LOCALAPPDATA\Programs\${NAME}"

!define MUI_FINISHPAGE_RUN "$INSTDIR\${NAME}.exe"
!insertmacro MUI_PAGE_LICENSE "${DIST}\loop-desktop\_internal\LICENSE"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString RUNNING ${LANG_ENGLISH} "${NAME} is running. Quit it and stop its agents, wait a minute for its background process to end, then choose Retry."
LangString RUNNING ${LANG_SIMPCHINESE} "${NAME} 正在运行。请先退出并停止其智能体，等待一分钟让后台进程结束，然后选择“重试”。"

; Windows refuses to open a running program for writing.
!macro IfRunning PROGRAM LABEL
  ${If} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    IfErrors ${LABEL}
    FileClose $0
  ${EndIf}
!macroend

; Nothing is deleted until neither program runs, so that Cancel leaves the installed version whole.
!macro RemoveProgram
  again:
  !insertmacro IfRunning "$INSTDIR\${NAME}.exe" running
  !insertmacro IfRunning "$INSTDIR\loop-desktop.exe" running
  Goto remove
  running:
  MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(RUNNING)" /SD IDCANCEL IDRETRY again
  Abort
  remove:
  Delete "$INSTDIR\${NAME}.exe"
  Delete "$INSTDIR\loop-desktop.exe"
  RMDir /r "$INSTDIR\_internal"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${DIST}\loop-desktop\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${NAME}.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\${NAME}.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Loop Desktop authors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

; Chats, drafts and settings are elsewhere, and stay.
Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
