"""Looks at a run's bucket before a TPU is paid for."""

import logging

from tatagen.cloud.gcloud import GcloudError, call
from tatagen.errors import InputError

_log = logging.getLogger(__name__)


def check_bucket(model_dir: str, zone: str) -> None:
    """Refuses a bucket that does not exist, and warns of one that is not in the TPU's region."""
    bucket, region = "/".join(model_dir.split("/")[:3]), zone.rpartition("-")[0]
    command = ["gcloud", "storage", "buckets", "describe", bucket, "--format=value(location)", "--quiet"]
    try:
        location = call(command).strip().lower()
    except GcloudError as error:
        if "not found: 404" in str(error):
            raise InputError(
                f"MODEL_DIR is in {bucket}, which does not exist. Check the name, or run "
                f"`gcloud storage buckets create {bucket} --location={region}`."
            ) from error
        return  # The workers write as their service account, so the user need not be able to see it.
    if location != region:
        _log.warning(
            "%s is in %s and the TPU in %s, so each checkpoint may be billed as a transfer between regions.",
            *(bucket, location, region),
        )
