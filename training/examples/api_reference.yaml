# Invented sources and claims, written and labelled by a language model.
- title: Tessel > io > read_grid
  question: What happens if the file is missing?
  source: |
    Loads a grid from disk and returns a `Grid` object. The `strict` parameter defaults to `False`, in which case malformed rows are skipped with a warning. When it is `True`, the first malformed row raises `GridParseError`. If the path does not exist, this function raises `FileNotFoundError` regardless of `strict`.
  supports:
    - "`read_grid` raises `FileNotFoundError` for a missing file, whichever way you set `strict`."
    - "By default, bad rows don't stop the load; they are left out and you get a warning."
    - "To make loading fail as soon as a malformed row appears, pass `strict=True`."
  refutes:
    - "`read_grid` raises `GridParseError` for a missing file, whichever way you set `strict`."
    - "By default, a single bad row aborts the load."
  neither:
    - "By default, bad rows are left out and you get a warning that includes the line number."
    - "`read_mesh` raises `FileNotFoundError` for a missing file."
  answers:
    - ["What is raised for a nonexistent path?", "FileNotFoundError", supports]
    - ["What is the default of strict?", "True", refutes]
- source: |
    `POST /v2/invoices` creates a draft invoice. The body must include `customer_id` and at least one entry in `lines`; `due_date` is optional and defaults to 30 days after creation. A successful call returns `201 Created` with the invoice in the body. An unknown customer yields `404`, and an empty `lines` array yields `422`.
  supports:
    - "If you leave out `due_date`, the invoice falls due 30 days after it is created."
    - "You can create a draft by posting a customer ID and one or more line items to `/v2/invoices`, which responds with a 201."
    - "An invoice with no line items is rejected."
  refutes:
    - "Sending an empty `lines` array results in a 404 response."
    - "Every request has to specify a `due_date`."
  neither:
    - "An invoice can contain no more than 250 line items."
    - "A successful call returns a 201 and triggers an `invoice.created` webhook."
- question: How do I set a timeout on connect?
  source: |
    `connect(host, port=7410, timeout=None)`

    - `host` (str): server name or address.
    - `port` (int): TCP port.
    - `timeout` (float or None): seconds to wait for the handshake. `None` waits indefinitely.

    Returns a `Session`. Raises `HandshakeTimeout` if the limit is exceeded and `AuthError` if the server rejects the client certificate.
  supports:
    - "Pass the number of seconds as `timeout`; if the handshake takes longer, a `HandshakeTimeout` is raised."
    - "Unless you specify a timeout, `connect` will wait for the handshake forever."
    - "Only `host` is required, and the port falls back to 7410."
  refutes:
    - "Pass the number of milliseconds as `timeout`; if the handshake takes longer, a `HandshakeTimeout` is raised."
  neither:
    - "The returned `Session` is not safe to share between threads."
    - "`AuthError`, a subclass of `ConnectionError`, is raised when the client certificate is rejected."
- title: Quillon Collections > chunk()
  source: |
    Splits an array into groups of `size` elements. If the array cannot be divided evenly, the last group holds the remainder. The input array is never modified. A `size` below 1 throws a `RangeError`.

    ```js
    chunk([1, 2, 3, 4, 5], 2) // [[1, 2], [3, 4], [5]]
    ```
  supports:
    - "Quillon's `chunk()` leaves your original array untouched."
    - "For example, splitting five items with a size of 2 gives three groups, the last of which has just one item."
    - "Passing 0 as the size causes a `RangeError`."
  refutes:
    - "Leftover elements are discarded so that all groups are the same length."
    - "Passing 0 as the size simply returns an empty array."
  neither:
    - "Quillon's `chunk()` runs in linear time and leaves your original array untouched."
    - "It can also split strings into groups of characters."
- question: Since the Pro tier allows 600 requests a minute, what happens when I go over?
  source: |
    Requests beyond your quota receive `429 Too Many Requests`. The response carries a `Retry-After` header giving the wait in seconds. Every response, throttled or not, includes `X-Quota-Remaining`. Quotas are counted per API key rather than per IP address, and throttled requests do not count against the quota.
  supports:
    - "Once you go over, the API answers with a 429, and the `Retry-After` header tells you how many seconds to wait."
    - "Spreading calls over several IP addresses won't raise your quota, because usage is tracked by API key."
    - "You can monitor `X-Quota-Remaining` on any response."
  refutes:
    - "Keep in mind that calls rejected with a 429 still use up your quota."
    - "`X-Quota-Remaining` only appears once you have been throttled."
  neither:
    - "The Pro tier allows 600 requests a minute."
    - "Once you go over, the API answers with a 429, and repeated violations can get your key suspended."
- source: |
    `Cache.get(key, default=None)` returns the stored value, or `default` when the key is absent or expired. It never raises for a missing key. `Cache.pop(key)` returns the value and removes the entry, raising `KeyError` if it is absent. Reading an entry with `get` does not extend its lifetime; call `touch(key)` for that.
  supports:
    - "Unlike `get`, `pop` throws a `KeyError` when the key isn't there."
    - "To keep an entry alive for longer, use `touch`, since reading it with `get` won't prolong it."
    - "For expired entries, `get` hands back the default, just as it does for missing ones."
  refutes:
    - "Unlike `pop`, `get` throws a `KeyError` when the key isn't there."
  neither:
    - "Entries expire after five minutes unless you call `touch`."
    - "When the cache fills up, the least recently used entry is evicted."
  answers:
    - ["Does get extend an entry's lifetime?", "No.", supports]
    - ["Does pop remove the entry?", "No.", refutes]
    - ["Is the cache persisted to disk?", "No.", neither]
- title: Harbix REST API > Pagination
  source: |
    List endpoints return 25 items per page unless `limit` is given; the maximum is 200, and larger values are silently clamped. Pass the `next_cursor` from a response as the `cursor` query parameter to get the following page. On the final page `next_cursor` is `null`. Cursors are valid for 15 minutes.
  supports:
    - "To fetch everything from Harbix, keep sending each response's `next_cursor` back as `cursor` until it comes back null."
    - "Asking for 500 items won't produce an error, but you'll get at most 200."
    - "A cursor stops working after a quarter of an hour."
  refutes:
    - "Harbix list endpoints return 200 items per page by default."
    - "A `limit` above 200 is rejected with an error."
  neither:
    - "Results are ordered newest first and come in pages of 25 by default."
    - "Using an expired cursor returns a 410 status."
- question: What does resample return?
  source: |
    `resample(signal, rate, method="linear", inplace=False)` converts a signal to a new sample rate. Accepted methods are `"nearest"`, `"linear"` and `"sinc"`; `"sinc"` is the most accurate and the slowest. A new `Signal` is returned unless `inplace=True`, in which case the input is overwritten and the function returns `None`.
  supports:
    - "Normally you get a new `Signal`, but with `inplace=True` it changes the input and returns `None`."
    - "If accuracy matters more than speed, choose the sinc method."
    - "There are three methods, with linear used by default."
  refutes:
    - "With `inplace=True`, it returns the modified `Signal`."
    - "The sinc method is quicker than linear."
  neither:
    - "The nearest method is the fastest of the three."
    - "The sinc method is the slowest because it applies a 64-tap filter."
- source: |
    `DELETE /projects/{id}` moves a project to the trash and responds with `204 No Content`. Trashed projects can be recovered for 14 days with `POST /projects/{id}/restore`. Add `?purge=true` to skip the trash and erase the project permanently. Only owners may call this endpoint; editors and viewers receive `403 Forbidden`.
  supports:
    - "A normal delete is reversible, as you have two weeks to bring the project back through the restore endpoint."
    - "Editors can't delete projects and will get a 403 if they try."
    - "Be careful with `purge=true`, which removes the project for good."
  refutes:
    - "Both owners and editors are allowed to delete a project."
    - "A successful delete returns 200 with the project in the body."
  neither:
    - "Trashed projects don't count toward your storage limit."
    - "Deleting a project moves it to the trash and notifies its members by email."
- title: Vantry SDK for Go > Client.Close
  question: Can I call Close twice?
  source: |
    Flushes buffered events and releases the underlying connection. This method blocks until the flush completes or the context is cancelled. It is idempotent: later calls do nothing and return `nil`. After it has been called, `Send` returns `ErrClosed`. Events still in the buffer at cancellation are dropped.
  supports:
    - "Yes, calling `Close` again is harmless and just returns `nil`."
    - "If the context is cancelled before the flush finishes, whatever remains in the buffer is lost."
    - "In the Vantry Go SDK, trying to send on a closed client gives you `ErrClosed`."
  refutes:
    - "A second call to `Close` returns `ErrClosed`."
    - "`Close` returns right away and flushes in the background."
  neither:
    - "The buffer holds up to 1,000 events, which `Close` flushes."
    - "Vantry's Java client also lets you close it more than once."
- source: |
    `debounce(fn, wait, options)` returns a wrapped function that delays `fn` until `wait` milliseconds have passed without another call.

    Options:
    - `leading` (default `false`): invoke on the first call.
    - `trailing` (default `true`): invoke after the quiet period.

    The wrapper exposes `.cancel()`, which discards a pending call, and `.flush()`, which runs it immediately.
  supports:
    - "Out of the box, the function fires after the calls have stopped rather than on the first one."
    - "You can force a pending call to run right now with `.flush()`, or drop it with `.cancel()`."
    - "The delay is specified in milliseconds."
  refutes:
    - "You can force a pending call to run right now with `.cancel()`, or drop it with `.flush()`."
    - "Both `leading` and `trailing` are on by default."
  neither:
    - "A `wait` of 300 milliseconds is recommended for search boxes."
    - "The wrapper's `.flush()` runs the pending call and returns its result."
- question: How long do access tokens last?
  source: |
    `POST /oauth/token` exchanges an authorization code for an access token and a refresh token. Access tokens expire after 3600 seconds; refresh tokens expire after 90 days. Each refresh token can be used once, and using it issues a new pair. The request must be form-encoded. JSON bodies are rejected with `415`.
  supports:
    - "Access tokens are good for one hour, while refresh tokens last about three months."
    - "Store the new refresh token each time you refresh, because the old one can't be reused."
    - "The token endpoint doesn't accept JSON, so send form-encoded data."
  refutes:
    - "Access tokens are good for 90 days."
  neither:
    - "Access tokens are signed JWTs that are good for one hour."
    - "The authorization code expires after ten minutes."
  answers:
    - ["How long does an access token last?", "One hour.", supports]
    - ["Can I reuse a refresh token?", "Yes.", refutes]
    - ["Does the endpoint support PKCE?", "Yes.", neither]
- title: Pelmet ORM > QuerySet
  source: |
    `first()` returns the first matching row, or `None` if there is none. `one()` requires exactly one match: it raises `NoRows` for zero and `TooManyRows` for two or more. Both execute the query immediately. `filter()` and `order_by()`, by contrast, are lazy and return a new `QuerySet` without touching the database.
  supports:
    - "In Pelmet, chaining `filter()` and `order_by()` doesn't run any query by itself."
    - "Use `first()` if an empty result is acceptable, since it gives `None` where `one()` would raise."
    - "`one()` fails both when nothing matches and when several rows do."
  refutes:
    - "If several rows match, `one()` just returns the earliest."
    - "In Pelmet, each `filter()` call hits the database straight away."
  neither:
    - "`first()` sorts by primary key and returns `None` if nothing matches."
    - "`exclude()` is lazy and returns a new `QuerySet`."
- source: |
    `PUT /files/{name}` uploads an object of up to 50 MB. Larger bodies return `413`; use the multipart endpoint for those. An existing object with the same name is overwritten unless you send `If-None-Match: *`, in which case the server answers `412`. The response includes the SHA-256 digest in the `checksum` field.
  supports:
    - "For a 120 MB file you'll need the multipart endpoint, as a plain PUT tops out at 50 MB."
    - "To avoid replacing an existing file by accident, include `If-None-Match: *`."
    - "Additionally, the server returns a SHA-256 checksum."
  refutes:
    - "Oversized uploads are refused with a 412."
    - "Additionally, the server returns an MD5 digest in the `checksum` field."
  neither:
    - "The multipart endpoint handles files of up to 5 GB."
    - "Overwritten objects cannot be recovered."
- question: How do I parse dates with Chronel?
  source: |
    Datewick's `parse(text, dayfirst=False, tz="UTC")` turns a string into a `Moment`. Ambiguous dates such as `03/04/2025` are read month first unless `dayfirst` is set. The `tz` argument applies only when the string has no offset of its own. Unrecognised input raises `ValueError`; use `try_parse` to get `None` instead.
  supports:
    - "With default settings, Datewick reads `03/04/2025` as March 4."
    - "An offset in the string takes priority over the `tz` argument."
    - "If you'd rather not handle exceptions for unrecognised text, `try_parse` returns `None`."
  refutes:
    - "With default settings, Datewick reads `03/04/2025` as April 3."
  neither:
    - "Chronel's `parse` function turns a string into a `Moment`."
    - "Datewick also understands relative phrases such as 'next Friday'."
- title: Lumora UI > Dialog > Props
  source: |
    - `open` (boolean, required): whether the component is shown.
    - `onClose` (function): called when the user presses Escape or clicks the backdrop.
    - `size` (`"sm" | "md" | "lg"`, default `"md"`).
    - `keepMounted` (boolean, default `false`): keeps children in the DOM while hidden.

    Focus returns to the triggering element on close.
  supports:
    - "Lumora's Dialog comes in three sizes and is medium unless you say otherwise."
    - "Set `keepMounted` if you want the dialog's contents to stay in the DOM when it's closed."
    - "Both the Escape key and a backdrop click trigger `onClose`."
  refutes:
    - "The `open` prop is optional."
    - "By default, the children stay in the DOM while the dialog is hidden."
  neither:
    - "The large size is 960 pixels wide."
    - "To comply with WCAG, focus goes back to the triggering element when the dialog closes."
- source: |
    `int kb_write(kb_handle *h, const void *buf, size_t len)` writes up to `len` bytes and returns the number actually written, which may be smaller. On failure it returns -1 and sets `errno`: `EBADF` for a closed handle, `EAGAIN` when a non-blocking handle is full. The caller keeps ownership of `buf`. The function is not thread-safe.
  supports:
    - "Check the return value, because `kb_write` may write only part of your buffer."
    - "A result of -1 with `EAGAIN` means the non-blocking handle is full."
    - "It doesn't take ownership of the buffer you pass in."
  refutes:
    - "`kb_write` returns 0 on failure."
    - "It can safely be called from several threads at once without locking."
  neither:
    - "`kb_write` isn't thread-safe because it uses a shared static buffer."
    - "`kb_read` returns -1 on failure and sets `errno`."
- question: How do I verify webhooks?
  source: |
    Each delivery has an `X-Marl-Signature` header containing an HMAC-SHA256 of the raw request body, keyed with your endpoint secret. Compute the digest before parsing the JSON. Your endpoint must respond with a 2xx status within 8 seconds; otherwise the delivery is retried up to six times. Deliveries may arrive out of order.
  supports:
    - "Calculate an HMAC-SHA256 over the unparsed body using your endpoint secret and compare it with `X-Marl-Signature`."
    - "Slow or unsuccessful responses lead to as many as six retries."
    - "You shouldn't rely on events arriving in sequence."
  refutes:
    - "Your endpoint has six seconds to respond, after which it is retried up to eight times."
  neither:
    - "Failed deliveries are retried up to six times with exponential backoff."
    - "You can find the endpoint secret on the dashboard's Developers page."
  answers:
    - ["Which header holds the signature?", "X-Marl-Signature", supports]
    - ["How many retries are there at most?", "Eight.", refutes]
- title: Fennic > Pool
  source: |
    ```python
    with Pool(workers=4) as pool:
        results = pool.map(fn, items)
    ```
    `workers` defaults to the number of CPU cores. `map` returns results in input order, while `imap_any` yields each one as it finishes. If a task raises, the exception is re-raised in the caller and pending tasks are cancelled.
  supports:
    - "Fennic uses one worker per CPU core when you don't give a count."
    - "Choose `imap_any` to handle results as soon as they're ready, or `map` to keep them in the order of the inputs."
    - "One failing task cancels those still waiting."
  refutes:
    - "Fennic always uses four workers when you don't give a count."
    - "When a task raises, the error is swallowed and the remaining tasks carry on."
  neither:
    - "The function passed to `map` has to be picklable."
    - "`imap_any` uses less memory and yields results as they finish."
- source: |
    `GET /geocode` accepts `q` (required), `lang` (default `en`) and `country`, a two-letter code that restricts results. It returns up to ten candidates sorted by `confidence`, highest first. A query with no matches returns `200` with an empty `results` array. Coordinates are given as `[longitude, latitude]`.
  supports:
    - "Finding nothing isn't treated as an error: you still get a 200, just with no results."
    - "The most confident match comes first in a list of at most ten."
    - "Note that longitude precedes latitude in the coordinates."
  refutes:
    - "When nothing matches, the endpoint responds with a 404."
    - "Note that latitude precedes longitude in the coordinates."
  neither:
    - "The `confidence` score ranges from 0 to 1."
    - "You can restrict results with a two-letter country code or a bounding box."
- question: Is merge a deep merge?
  source: |
    `merge(base, override)` combines two mappings recursively and returns a new one. Where both contain the same scalar key, the value from `override` wins. Lists are replaced whole rather than concatenated, unless `append_lists=True`. A value of `None` in `override` removes the key from the result. Neither argument is changed.
  supports:
    - "Yes, nested mappings are merged too, and the second argument takes precedence in conflicts."
    - "You can drop a key from the output by setting it to `None` in `override`."
    - "Lists are only joined together if you opt in with `append_lists=True`."
  refutes:
    - "No, it only merges the top level."
    - "The function updates `base` in place."
  neither:
    - "With `append_lists=True`, lists are joined and duplicates are removed."
    - "Circular references are not supported."
- title: Corvane Jobs API > Get job status
  source: |
    Returns the job's `state`, which is one of `queued`, `running`, `succeeded` or `failed`. The `result_url` field is present only for succeeded jobs and stays valid for 24 hours. Failed jobs include an `error` object with `code` and `message`. Do not poll this endpoint more than once every five seconds.
  supports:
    - "Corvane jobs have four possible states, and only successful ones come with a result link."
    - "Download the output within a day, as the link expires after that."
    - "Leave at least five seconds between status checks."
  refutes:
    - "Every job includes a `result_url`, whatever its state."
  neither:
    - "Failed jobs aren't billed and include an `error` object."
    - "Most Corvane jobs finish within a few minutes."
  answers:
    - ["Do failed jobs include an error message?", "Yes.", supports]
    - ["How long is result_url valid?", "Five seconds.", refutes]
- source: |
    `RingBuf::push(&mut self, item: T) -> Option<T>` appends an item. When the buffer is full, the oldest element is evicted and returned as `Some`; otherwise the result is `None`. `try_push` never evicts and instead returns `Err(item)` when there is no room. `RingBuf::new` panics if the capacity is zero.
  supports:
    - "Pushing onto a full buffer removes the oldest element and hands it back to you."
    - "If you can't afford to lose existing elements, use `try_push`, which returns your item in an `Err` when the buffer is full."
    - "Creating a zero-capacity buffer causes a panic."
  refutes:
    - "Pushing onto a full buffer removes the newest element and hands it back to you."
    - "`push` panics when there is no room."
  neither:
    - "`push` appends an item without allocating memory."
    - "The capacity is rounded up to a power of two."
- question: What does the Idempotency-Key header do?
  source: |
    Supply an `Idempotency-Key` of up to 64 characters on any POST. Repeating a request with the same key and body returns the original response without performing the action again. Reusing a key with a different body returns `409 Conflict`. Keys are forgotten after 48 hours. The header is ignored on GET and DELETE.
  supports:
    - "It makes POST retries safe: an identical request with the same key gets the first response back instead of running twice."
    - "Keys are remembered for two days."
    - "It has no effect on GET or DELETE requests."
  refutes:
    - "If you change the body but keep the key, you get the original response back."
    - "Keys can be at most 48 characters long."
  neither:
    - "The documentation recommends a random UUID as the key."
    - "Keys are scoped to your account and remembered for two days."
- title: Pixelark > Image.thumbnail
  source: |
    Shrinks the image to fit within `max_width` and `max_height` while preserving the aspect ratio. Images that already fit are returned unchanged; this method never enlarges. `quality` ranges from 1 to 100, defaults to 82, and affects JPEG output only. EXIF metadata is stripped unless `keep_exif=True`.
  supports:
    - "`Image.thumbnail` scales pictures down without distorting them, and it won't upscale small ones."
    - "Changing `quality` makes no difference to PNG output."
    - "Pass `keep_exif=True` if you need to retain EXIF data."
  refutes:
    - "Smaller images are scaled up to fill the given dimensions."
    - "The default `quality` is 100."
  neither:
    - "For privacy reasons, EXIF data is removed by default."
    - "`Image.thumbnail` uses Lanczos resampling."
- source: |
    `Emitter.on(event, listener)` registers a listener and returns an unsubscribe function. `once` does the same but removes the listener after its first call. Listeners run synchronously, in the order they were added. `emit` returns `true` if at least one listener was called and `false` otherwise. Adding more than 20 listeners to one event logs a warning.
  supports:
    - "To stop listening, call the function that `on` gave you."
    - "The return value of `emit` tells you whether anyone was listening."
    - "A listener registered with `once` fires a single time at most."
  refutes:
    - "The most recently added listener runs first."
  neither:
    - "Going past 20 listeners on an event logs a warning, a threshold you can change with `setLimit`."
    - "Wildcard event names aren't supported."
  answers:
    - ["Are listeners called asynchronously?", "No.", supports]
    - ["What does on return?", "A boolean.", refutes]
- question: How do I update a user's email?
  source: |
    `PATCH /users/{id}` changes only the fields supplied. `display_name` and `locale` take effect immediately. A new `email` is stored as `pending_email` until the user follows the confirmation link. `username` is immutable, and including it returns `400`. The call requires the `users:write` scope.
  supports:
    - "Send the new address to `PATCH /users/{id}` with the `users:write` scope; it stays pending until the user confirms it."
    - "Fields you omit are left as they are."
    - "Usernames can't be changed, and trying produces a 400."
  refutes:
    - "Like the display name, a new email takes effect right away."
    - "The `users:read` scope on its own is enough for this call."
  neither:
    - "The new address stays pending until the user follows the confirmation link, which expires in 24 hours."
    - "An address that's already in use returns a 409."
- title: Statlin > cluster > KGroups
  source: |
    Parameters: `n_groups` (int, default 6), `max_iter` (int, default 250), `tol` (float, default 1e-3) and `seed` (int or None). Fitting stops when the centres move less than `tol` or `max_iter` is reached, whichever comes first. After `fit`, assignments are available in `labels_`. Calling `predict` before `fit` raises `NotFitted`.
  supports:
    - "By default, `KGroups` looks for six groups and runs for no more than 250 iterations."
    - "You have to fit the model before you can predict with it."
    - "Fitting can end early once the centres barely move."
  refutes:
    - "Fitting always runs for the full `max_iter` iterations."
    - "The default tolerance is 1e-6."
  neither:
    - "It's a good idea to standardise your features before fitting."
    - "After fitting, assignments are in `labels_` and the centres are in `centers_`."
- source: |
    `POST /messages/batch` accepts up to 100 messages and always answers `207 Multi-Status` for a well-formed request. Each item in the response has its own `status`, in the same order as the request. The batch is not atomic: valid messages are sent even if others fail. Each message counts separately toward billing.
  supports:
    - "A 207 doesn't mean that every message went out, so check each item's `status`."
    - "Sending 250 messages through this endpoint takes at least three requests."
    - "One bad message won't block the valid ones in the batch."
  refutes:
    - "If any message fails, the whole batch is rolled back."
    - "A batch is billed as a single message."
  neither:
    - "Batching is faster than sending messages one at a time."
    - "A batch can hold up to 100 messages totalling 2 MB."
- question: What's the difference between lock and tryLock?
  source: |
    `Lease.lock()` blocks until the lease is acquired and throws `InterruptedException` if the thread is interrupted. `Lease.tryLock(Duration wait)` gives up after `wait` and returns `false`. Leases are reentrant, so the holder may lock again, but must call `unlock()` once per acquisition. Calling `unlock()` from another thread throws `IllegalStateException`.
  supports:
    - "`lock()` waits as long as it takes, whereas `tryLock` stops waiting after the duration you give it and returns `false`."
    - "If you lock twice, you need to unlock twice."
    - "Only the thread holding the lease can release it."
  refutes:
    - "`tryLock` throws `InterruptedException` rather than returning a value when the wait runs out."
  neither:
    - "Waiting threads acquire the lease in first-come, first-served order."
    - "Leases are reentrant up to a depth of 255."
  answers:
    - ["Can the holder lock again?", "Yes.", supports]
    - ["What does unlock throw from another thread?", "InterruptedException", refutes]
