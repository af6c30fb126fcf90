"""A `Client` for each kind of address, around the library that speaks it. They run only in the child process."""

# By name, so that a connection imports only its own library.
PROTOCOLS = {
    "http": f"{__name__}.web:WebClient",
    "https": f"{__name__}.web:WebClient",
    "sftp": f"{__name__}.sftp:SftpClient",
    "ftp": f"{__name__}.ftp:FtpClient",
    "ftps": f"{__name__}.ftp:FtpClient",
    "s3": f"{__name__}.s3:S3Client",
    "file": f"{__name__}.local:LocalClient",
    "apprise": f"{__name__}.chat:ChatClient",
}
