"""Image messages to frames, and back."""

from array import array

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError
from crowd_perception.io.encodings import decode_raw, demosaic
from crowd_perception.io.pictures import decode_picture


def picture_of(message: Image | CompressedImage) -> Picture:
    if isinstance(message, CompressedImage):
        if "compressedDepth" in message.format:
            raise InputError("the topic carries depth, not camera pictures")
        # The bytes say what they are. `format` names the encoding before compression, if anything.
        picture = decode_picture(bytes(message.data), f"compressed image {message.format!r}")
        is_mosaic = message.format.startswith("bayer_") and (picture[..., 0] == picture[..., 2]).all()
        return demosaic(picture[..., 0], message.format) if is_mosaic else picture
    return decode_raw(
        memoryview(message.data),
        encoding=message.encoding,
        width=message.width,
        height=message.height,
        step=message.step,
        big_endian=bool(message.is_bigendian),
    )


def image_message(picture: Picture, header: Header) -> Image:
    height, width = picture.shape[:2]
    data = array("B", picture.tobytes())  # rclpy copies any other type byte by byte
    return Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data)
