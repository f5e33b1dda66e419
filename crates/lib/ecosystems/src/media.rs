//! Files that are looked at or listened to, and never run.

const EXTENSIONS: &str =
    "avif bmp eot gif ico jpeg jpg mov mp3 mp4 ogg otf pdf png ttf wav webm webp woff woff2";

/// Whether this is an image, a font, a recording or the like.
pub fn is_media(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}
