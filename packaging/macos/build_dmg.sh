#!/bin/sh
# Packs the bundle as a disk image: build_dmg.sh DIST, where DIST is PyInstaller's output folder.
# With SIGNING_IDENTITY it is signed for distribution, and with NOTARY_PROFILE (a keychain profile) notarized too.
set -eu

dist=${1:?usage: build_dmg.sh DIST}
version=$(/usr/libexec/PlistBuddy -c "Print CFBundleShortVersionString" "$dist/Loop Desktop.app/Contents/Info.plist")
image="$dist/loop-desktop-$version-$(uname -m).dmg"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

ditto "$dist/Loop Desktop.app" "$stage/Loop Desktop.app"
ln -s /Applications "$stage/Applications"
if [ -n "${SIGNING_IDENTITY:-}" ]; then
    codesign --force --deep --timestamp --options runtime --sign "$SIGNING_IDENTITY" \
        --entitlements "$(dirname "$0")/entitlements.plist" "$stage/Loop Desktop.app"
fi
codesign --verify --deep "$stage/Loop Desktop.app"
hdiutil create -ov -volname "Loop Desktop" -srcfolder "$stage" -format UDZO "$image"
if [ -n "${NOTARY_PROFILE:-}" ]; then
    xcrun notarytool submit "$image" --keychain-profile "$NOTARY_PROFILE" --wait
    xcrun stapler staple "$image"
fi
echo "$image"
