// One upload on its way. Only the service knows whether it was cancelled in time, so it is asked, and not just left.

import { ApiError, call, postFile } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { t } from "../shared/words.js";

export class UploadRun {
  /** It shows its progress in `place`. */
  constructor(place) {
    this.place = place;
    this.id = crypto.getRandomValues(new Uint32Array(4)).join("-"); // randomUUID needs https
    this.connection = new AbortController();
    this.cancelling = null; // resolves to whether the service has promised to store nothing
    this.stage = h("p");
    this.bar = h("progress", { ariaLabel: t("Upload") });
  }

  /** The import's report, or null if it was cancelled in time. */
  async send(file, query) {
    query.set("upload_id", this.id);
    fill(this.place, this.stage, this.bar);
    this.showProgress(0);
    this.place.scrollIntoView({ block: "nearest" });
    try {
      await mustBeReadable(file);
      const onProgress = (share) => this.showProgress(share);
      return await postFile(`imports?${query}`, file, { onProgress, signal: this.connection.signal });
    } catch (error) {
      if (error.code === "upload_cancelled" || (await this.cancelling)) return null;
      if (error.code || (error.status > 0 && error.status < 500) || error.message) throw error;
      throw new ApiError(0, t("No answer came, so it is not known whether the file was stored. Upload it again."));
    } finally {
      fill(this.place);
    }
  }

  cancel() {
    if (this.cancelling) return;
    fill(this.stage, t("Cancelling…"));
    this.bar.removeAttribute("value");
    this.cancelling = call("DELETE", `imports/${this.id}`).then(
      () => {
        this.connection.abort();
        return true;
      },
      (error) => {
        if (error.code === "too_late_to_cancel") fill(this.stage, t("Too late to cancel: the file is being stored."));
        else this.connection.abort(); // that still stops a file that has not all been sent
        return false;
      },
    );
  }

  showProgress(share) {
    if (this.cancelling) return;
    if (share < 1) this.bar.value = share;
    else this.bar.removeAttribute("value");
    const sending = t("Sending the file: {percent} %", { percent: Math.floor(100 * share) });
    fill(this.stage, share < 1 ? sending : t("Reading the file…"));
  }
}

/** A browser refuses a file that was saved again after it was chosen, and reports that as a network failure. */
function mustBeReadable(file) {
  const changed = () => Promise.reject(new ApiError(0, t("The file has changed or moved. Choose it again.")));
  return file.slice(0, 1).arrayBuffer().catch(changed);
}
