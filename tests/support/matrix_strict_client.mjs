// A cross-signed matrix-js-sdk client that excludes unsigned devices.
// Each line on stdin is a command, [name, ...arguments]; each gets one line of JSON on stdout.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

// The SDK logs to the console, and stdout is for the answers.
console.log = console.info = console.debug = console.error;

// The packages are in the working directory, not beside this file.
const { resolve } = createRequire(`${process.cwd()}/`);
const load = (name) => import(pathToFileURL(resolve(name)));
const sdk = await load("matrix-js-sdk");
const { OnlySignedDevicesIsolationMode } = await load("matrix-js-sdk/lib/crypto-api/index.js");

let client;
const events = new Map();

async function until(condition) {
  for (;;) {
    const result = await condition();
    if (result) return result;
    await sleep(20);
  }
}

const commands = {
  async logIn(baseUrl, user, password) {
    const identifier = { type: "m.id.user", user };
    const login = await sdk
      .createClient({ baseUrl })
      .loginRequest({ type: "m.login.password", identifier, password });
    const { access_token: accessToken, user_id: userId, device_id: deviceId } = login;
    client = sdk.createClient({ baseUrl, accessToken, userId, deviceId });
    await client.initRustCrypto({ useIndexedDB: false });
    const crypto = client.getCrypto();
    crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());
    client.on(sdk.ClientEvent.Event, (event) => events.set(event.getId(), event));
    await client.startClient();
    await until(() => client.isInitialSyncComplete());
    await crypto.bootstrapCrossSigning({ authUploadDeviceSigningKeys: (upload) => upload(null) });
    await commands.seesSigned(userId);
  },

  async roomWith(user) {
    const content = { algorithm: "m.megolm.v1.aes-sha2" };
    const { room_id: room } = await client.createRoom({
      invite: [user],
      initial_state: [{ type: "m.room.encryption", state_key: "", content }],
    });
    await until(() => client.getRoom(room)?.getMember(user)?.membership === "join");
    return room;
  },

  async seesSigned(user, device) {
    const crypto = client.getCrypto();
    await until(async () => {
      const status = await crypto.getDeviceVerificationStatus(user, device ?? client.deviceId);
      return status?.signedByOwner;
    });
  },

  async send(room, type, content) {
    return (await client.sendEvent(room, type, content)).event_id;
  },

  // The sender's message with this number, once this client has tried to decrypt it.
  async message(room, sender, number) {
    const isWanted = (event) =>
      event.getRoomId() === room && event.getSender() === sender && event.isEncrypted();
    const event = await until(() => [...events.values()].filter(isWanted)[number]);
    await client.decryptEventIfNeeded(event);
    await until(() => !event.isBeingDecrypted());
    const failure = event.decryptionFailureReason;
    const content = failure ? null : event.getContent();
    return { id: event.getId(), thread: event.threadRootId ?? null, failure, content };
  },

  async reactionsTo(eventId, atLeast) {
    return until(() => {
      const relations = [...events.values()].map((event) => event.getRelation());
      const keys = relations.filter((r) => r?.key && r.event_id === eventId).map((r) => r.key);
      return keys.length >= atLeast && keys;
    });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parameters] = JSON.parse(line);
  process.stdout.write(`${JSON.stringify((await commands[name](...parameters)) ?? null)}\n`);
}
process.exit();
