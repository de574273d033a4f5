/**
 * @typedef {object} HostedCheckout
 * @property {{ methods: { id: string }[] }} [fulfillment]
 * @property {{ instruments: { credential?: { copia_e_cola?: string } }[] }} [payment]
 * @property {{ label: string }} [order]
 * @typedef {{ id?: string, method: string, params: { checkout?: HostedCheckout, url?: string, error?: { continue_url: string } } }} Call
 */
{
  /** @param {string} selector */
  const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const frame = /** @type {HTMLIFrameElement} */ (element("iframe"));
  const { url = "", version = "", delegate = "" } = element("main").dataset;
  const shop = new URL(url).origin;
  const success = { ucp: { version, status: "success" } };
  /** @param {string} code @param {string} severity */
  const failure = (code, severity) => ({ ucp: { version, status: "error" }, messages: [{ type: "error", code, content: code, severity }] });
  const aborted = failure("abort_error", "recoverable");
  const card = { id: "cartao_1", handler_id: "mock_payment_handler", type: "card", selected: true, display: { description: "Visa 1111" } };
  const home = {
    id: "casa", street_address: "Av. Paulista, 1000", extended_address: "apto 12 - Bela Vista",
    address_locality: "São Paulo", address_region: "SP", postal_code: "01310-100", address_country: "BR",
  };
  let upgrades = new URLSearchParams(location.search).get("porta") !== "nao";

  /** Shows one of the host's own sheets. @param {string} id @returns {Promise<string>} */
  const ask = (id) => {
    const dialog = /** @type {HTMLDialogElement} */ (element(id));
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
  };

  /** @type {Record<string, (params: Call["params"]) => Promise<object>>} */
  const requests = {
    "ec.ready": async () => success,
    "ec.fulfillment.address_change_request": async ({ checkout }) => {
      const method = { ...checkout?.fulfillment?.methods[0], destinations: [home], selected_destination_id: home.id };
      return (await ask("#enderecos")) ? { ...success, checkout: { fulfillment: { methods: [method] } } } : aborted;
    },
    "ec.payment.instruments_change_request": async () => {
      const type = await ask("#formas");
      const instruments = [card, { id: "pix_1", handler_id: "pix", type: "pix" }].map((way) => ({ ...way, selected: way.type === type }));
      return type ? { ...success, checkout: { payment: { instruments } } } : aborted;
    },
    "ec.payment.credential_request": async () => {
      const token = await ask("#cartoes");
      return token ? { ...success, checkout: { payment: { instruments: [{ ...card, credential: { type: "token", token } }] } } } : aborted;
    },
    "ec.window.open_request": async (params) => {
      // The demo's shop is on plain HTTP. A real host opens nothing but https.
      if (!params.url?.startsWith("https://") && !params.url?.startsWith(`${shop}/`)) return failure("window_open_rejected_error", "unrecoverable");
      open(params.url, "_blank", "noopener");
      return success;
    },
  };

  /** @param {Call} call */
  const hear = ({ method, params }) => {
    const code = params.checkout?.payment?.instruments[0]?.credential?.copia_e_cola;
    element("#banco").hidden = !code;
    element("#banco").onclick = () => fetch(location.pathname, { method: "POST", body: new URLSearchParams({ codigo: code ?? "" }) });
    if (method === "ec.complete") element("#fala").textContent = `Pronto: o pedido ${params.checkout?.order?.label} foi confirmado.`;
    if (method === "ec.error" && params.error?.continue_url.startsWith(`${shop}/`)) location.assign(params.error.continue_url);
  };

  /** @param {Call} call @param {string} channel @param {(message: object, transfer: Transferable[]) => void} send */
  const receive = async (call, channel, send) => {
    const entry = Object.assign(document.createElement("li"), { textContent: `${call.method} (${channel})`, title: JSON.stringify(call) });
    element("#mensagens").append(entry);
    if (call.id === undefined) return hear(call);
    const reply = { jsonrpc: "2.0", id: call.id };
    if (call.method === "ec.ready" && upgrades) {
      upgrades = false;
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => receive(data, "porta", (message) => port1.postMessage(message));
      return send({ ...reply, result: { ...success, upgrade: { port: port2 } } }, [port2]);
    }
    const answer = requests[call.method];
    send(answer ? { ...reply, result: await answer(call.params) } : { ...reply, error: { code: -32601, message: "Method not found." } }, []);
  };

  addEventListener("message", ({ source, origin, data }) => {
    if (source === frame.contentWindow && origin === shop) receive(data, "janela", (message, transfer) => frame.contentWindow?.postMessage(message, shop, transfer));
  });
  frame.src = `${url}?${new URLSearchParams({ ec_version: version, ec_delegate: delegate })}`;
}
