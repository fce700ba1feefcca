; The installer, for one user and with no administrator's rights. build.py defines FILES, VERSION and OUTPUT.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh

!define PRODUCT "neuralyst-xl"
!define PYTHON '"$INSTDIR\python\python.exe"'
!define SHORTCUTS "$SMPROGRAMS\${PRODUCT}"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${PRODUCT}"
!define STILL_OPEN 3 ; Exit codes.
!define NO_RIBBON 4
!define /ifndef PBS_MARQUEE 0x08

Name "${PRODUCT}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${PRODUCT}"
BrandingText "${PRODUCT} ${VERSION}"

!define MUI_ICON "${FILES}/neuralyst.ico"
!define MUI_UNICON "${FILES}/neuralyst.ico"
!define MUI_WELCOMEPAGE_TITLE "Install ${PRODUCT} ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "This adds a Neuralyst tab to Excel, for you alone. It brings all that it needs, \
    and asks for no administrator's rights.$\r$\n$\r$\nPlease close Excel first. An earlier version is replaced, \
    and your workbooks are not touched.$\r$\n$\r$\n${PRODUCT} is free under the MIT licence, and is independent of \
    the owners of Neuralyst."
!define MUI_FINISHPAGE_TITLE "${PRODUCT} is installed"
!define MUI_FINISHPAGE_TEXT "$Closing"
!define MUI_FINISHPAGE_TEXT_LARGE
!define MUI_FINISHPAGE_SHOWREADME "$INSTDIR\manual\docs\tutorials.html"
!define MUI_FINISHPAGE_SHOWREADME_TEXT "Open the tutorials"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes ${PRODUCT} and its tab in Excel. Your workbooks stay as they are."

Var Closing

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Excel holds the add-in, and a running command holds Python's library, which then cannot be opened to write.
!macro WaitUntilClosed
    ${Do}
        FindWindow $0 "XLMAIN"
        ${If} $0 = 0
            ${IfNot} ${FileExists} "$INSTDIR\python\python3.dll"
                ${Break}
            ${EndIf}
            FindFirst $1 $2 "$INSTDIR\python\python3?*.dll"
            ClearErrors
            ${DoWhile} $2 != ""
                FileOpen $0 "$INSTDIR\python\$2" a
                ${If} $0 == ""
                    ${Break}
                ${EndIf}
                FileClose $0
                FindNext $1 $2
            ${Loop}
            FindClose $1
            ${If} $2 == ""
                ${Break}
            ${EndIf}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "Please close Excel and all Neuralyst windows, and then click Retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel ${STILL_OPEN}
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro ChangePath action
    nsExec::ExecToLog '${PYTHON} "$INSTDIR\python\user_path.py" ${action} "$INSTDIR\bin"'
    Pop $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

; Only our own folders go, so that a workbook saved beside them stays.
!macro DeleteProgram
    RMDir /r "$INSTDIR\python"
    RMDir /r "$INSTDIR\manual"
    RMDir /r "$INSTDIR\licences"
    Delete "$INSTDIR\bin\neuralyst.exe"
    RMDir "$INSTDIR\bin"
!macroend

Section
    !insertmacro WaitUntilClosed
    DetailPrint "Copying the files..."
    SetDetailsPrint none
    !insertmacro DeleteProgram
    SetOutPath "$INSTDIR"
    File /r "${FILES}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${PRODUCT}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\neuralyst.ico"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
    !insertmacro ChangePath add

    ; A shortcut starts in the current output folder, which must not be one that an upgrade deletes.
    SetOutPath "$DOCUMENTS"
    CreateDirectory "${SHORTCUTS}"
    CreateShortcut "${SHORTCUTS}\Neuralyst Panel.lnk" "$INSTDIR\python\pythonw.exe" "-m neuralyst_xl panel" \
        "$INSTDIR\neuralyst.ico"
    CreateShortcut "${SHORTCUTS}\Neuralyst Manual.lnk" "$INSTDIR\manual\README.html"

    SetDetailsPrint both
    DetailPrint "Adding the tab to Excel, and preparing the training code. This takes a minute or two..."
    SetDetailsPrint listonly
    ; The bar counts files, and would stand full all this while.
    ${NSD_AddStyle} $mui.InstFilesPage.ProgressBar ${PBS_MARQUEE}
    SendMessage $mui.InstFilesPage.ProgressBar ${PBM_SETMARQUEE} 1 30
    nsExec::ExecToLog '${PYTHON} -m neuralyst_xl addin install'
    Pop $0
    ${If} $0 == 0
        StrCpy $Closing "Start Excel, open the Neuralyst tab, and click Open Sample."
    ${Else}
        SetErrorLevel ${NO_RIBBON}
        StrCpy $Closing "Something on this computer may stop the tab in Excel from working. Neuralyst Panel, in \
            the Start menu, has the same buttons.$\r$\n$\r$\nTo find the cause, open a terminal and run:$\r$\n\
            neuralyst addin doctor"
    ${EndIf}
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed
    DetailPrint "Removing the tab from Excel, and deleting the files..."
    nsExec::ExecToLog '${PYTHON} -m neuralyst_xl addin remove'
    Pop $0
    !insertmacro ChangePath remove
    SetDetailsPrint none
    !insertmacro DeleteProgram
    Delete "$INSTDIR\neuralyst.ico"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "${SHORTCUTS}\Neuralyst Panel.lnk"
    Delete "${SHORTCUTS}\Neuralyst Manual.lnk"
    RMDir "${SHORTCUTS}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"

    ; What the product kept for itself. Its folder "recovered" holds workbooks, and stays.
    RMDir /r "$LOCALAPPDATA\${PRODUCT}\undo"
    RMDir /r "$LOCALAPPDATA\${PRODUCT}\gen_py"
    Delete "$LOCALAPPDATA\${PRODUCT}\*.lock"
    RMDir "$LOCALAPPDATA\${PRODUCT}"
    Delete "$APPDATA\${PRODUCT}\errors.log"
    Delete "$APPDATA\${PRODUCT}\ping"
    Delete "$APPDATA\${PRODUCT}\*.lock"
    RMDir "$APPDATA\${PRODUCT}"
SectionEnd
