//! Runs a page's drawing instructions, keeping its glyphs and noting whether it is a picture.

use super::lines::{Lines, Placed};
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

/// Glyph coordinates have this many units to the em.
const EM: f64 = 1000.0;
/// Images that cover this share of a page make it a picture; scanner apps centre a receipt on a white page.
const PICTURE_SHARE: f64 = 0.25;
/// This many invisible glyphs over a picture are an earlier OCR's result.
const TEXT_LAYER_GLYPHS: usize = 20;

pub struct PageText {
    pub text: String,
    /// The page shows something that its text does not account for.
    pub is_picture: bool,
}

pub fn read_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, settings: &InterpreterSettings) -> PageText {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(false).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, page.xref(), settings.clone());
    let mut collector = Collector::default();
    interpret_page(page, &mut context, &mut collector);

    let Collector { lines, image_area, has_drawing, glyphs, unknown_glyphs, invisible_glyphs, .. } = collector;
    let text = lines.finish();
    let is_covered = image_area > PICTURE_SHARE * bounds.area() && invisible_glyphs < TEXT_LAYER_GLYPHS;
    let is_wordless = text.trim().is_empty() && (has_drawing || image_area > 0.0);
    PageText { text, is_picture: is_covered || is_wordless || unknown_glyphs * 2 > glyphs }
}

#[derive(Default)]
struct Collector {
    lines: Lines,
    run: Vec<Placed>,
    image_area: f64,
    has_drawing: bool,
    glyphs: usize,
    unknown_glyphs: usize,
    invisible_glyphs: usize,
}

/// Where a glyph lies on the page, whatever the rotation of either.
fn place(glyph: &Glyph, transform: Affine, mode: WritingMode, text: BfString) -> Placed {
    let [a, b, c, d, x, y] = transform.as_coeffs();
    let (right, up) = (Vec2::new(a, b), Vec2::new(c, d));
    let width = match glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let width = width.map_or(EM / 2.0, f64::from);
    // A Type 3 font chooses its own scale, so only its widths say how large it is.
    let has_own_scale = matches!(glyph, Glyph::Type3(_)) && width > 0.0 && !(EM / 10.0..2.0 * EM).contains(&width);
    let em = if has_own_scale { 2.0 * width } else { EM };
    let (along, across, advance) =
        if mode == WritingMode::Vertical { (-up * em, right * em, 1.0) } else { (right * em, up * em, width / em) };
    let start = Point::new(x, y);
    Placed { text, start, end: start + along * advance, along, across }
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.glyphs += run.glyphs().len();
        if matches!(mode, DrawMode::Invisible) {
            self.invisible_glyphs += run.glyphs().len();
        }
        for glyph in run.glyphs() {
            let text = glyph.as_unicode().unwrap_or_else(|| {
                self.unknown_glyphs += 1;
                BfString::Char(' ')
            });
            self.run.push(place(glyph, props.transform * glyph.transform(), run.writing_mode(), text));
        }
        self.lines.push_run(&mut self.run);
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.image_area += props.transform.determinant().abs() * f64::from(image.width()) * f64::from(image.height());
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.has_drawing = true;
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
