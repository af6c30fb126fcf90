"""S3 and the stores that speak it, through Boto. The address is `s3://ACCESS_KEY@bucket/key`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import ClientError

from loader_admin.infra.outbound.protocols.base import BLOCK_BYTES, FolderClient, Write
from loader_admin.infra.outbound.terms import PassingFault, RemoteFile, TransferFault

_BUSY = (408, 429)
_SERVER_ERROR = 500


class S3Client(FolderClient):
    """Without an access key it signs nothing, so it never falls back on the account of this machine."""

    def sign_in(self) -> None:
        peer = self.peer
        secret_key = peer.secrets.get("password")
        if bool(peer.user) != bool(secret_key):
            raise TransferFault(
                "S3 needs both the access key, as in s3://KEY@bucket/file, and the secret key as the password."
            )
        config = Config(
            signature_version=None if peer.user else UNSIGNED,
            connect_timeout=peer.silence_seconds,
            read_timeout=peer.silence_seconds,
            retries={"total_max_attempts": 1},
            # Many other stores refuse the checksums that Boto adds otherwise.
            request_checksum_calculation="when_required",
        )
        self._prefix = self.folder.removeprefix("/")
        self._s3 = boto3.client(
            "s3",
            endpoint_url=peer.options.get("endpoint"),
            region_name=peer.options.get("region") or "us-east-1",
            aws_access_key_id=peer.user or None,
            aws_secret_access_key=secret_key,
            config=config,
        )

    def describe(self, name: str) -> RemoteFile:
        with self._object(name) as named:
            head = self._s3.head_object(**named)
        return RemoteFile(name, head["ContentLength"], head["LastModified"].timestamp(), head["ETag"])

    def upload(self, path: Path, filename: str) -> None:
        """An object shows only once all of it has arrived."""
        with self._object(self.name or filename) as named, path.open("rb") as content:
            self._s3.upload_fileobj(content, **named)

    def try_upload(self) -> str:
        with self._object(".loader-admin-test") as named:
            self._s3.put_object(Body=b"test", **named)
            self._s3.delete_object(**named)
        return "A test file was written there, and removed again."

    def _listed(self) -> Iterator[RemoteFile]:
        with self._object("") as named:
            pages = self._s3.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=named["Bucket"], Prefix=self._prefix, Delimiter="/"):
                for entry in page.get("Contents", []):
                    if (name := entry["Key"].removeprefix(self._prefix)) and self._matches(name):
                        yield RemoteFile(name, entry["Size"], entry["LastModified"].timestamp(), entry["ETag"])

    def _read(self, name: str, write: Write) -> None:
        with self._object(name) as named:
            for block in self._s3.get_object(**named)["Body"].iter_chunks(BLOCK_BYTES):
                write(block)

    @contextmanager
    def _object(self, name: str) -> Iterator[dict[str, str]]:
        try:
            yield {"Bucket": self.peer.host, "Key": self._prefix + name}
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            fault = PassingFault if status in _BUSY or status >= _SERVER_ERROR else TransferFault
            message = f"S3 answered with the status {status} for {self.peer.host}{self.folder}{name}."
            raise fault(message, error.response["Error"].get("Message") or "") from None
