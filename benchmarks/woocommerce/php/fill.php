<?php
// Makes the catalogue and a key that may read.
require 'wp-load.php';
$catalogue = json_decode(stream_get_contents(STDIN), true);

WC_Install::install();
wp_set_current_user(1);
kses_remove_filters();
wp_defer_term_counting(true);
$wpdb->insert('wp_woocommerce_api_keys', [
    'user_id' => 1,
    'permissions' => 'read',
    'consumer_key' => wc_api_hash($catalogue['key']),
    'consumer_secret' => $catalogue['secret'],
    'truncated_key' => substr($catalogue['key'], -7),
]);

function term($name, $taxonomy, $more = []) {
    return (term_exists($name, $taxonomy, $more['parent'] ?? null) ?: wp_insert_term($name, $taxonomy, $more))['term_id'];
}

function category($path) {
    $id = 0;
    foreach (explode(' > ', $path) as $name) {
        $id = term($name, 'product_cat', ['parent' => $id]);
    }
    return $id;
}

function image($file) {
    return wp_insert_attachment(['post_mime_type' => 'image/jpeg', 'post_title' => $file], "2026/01/$file");
}

$taxonomies = [];
foreach ($catalogue['attributes'] as $name => $each) {
    wc_create_attribute(['name' => $name, 'slug' => $each['slug']]);
    register_taxonomy($taxonomies[$name] = wc_attribute_taxonomy_name($each['slug']), 'product');
    foreach ($each['terms'] as $term => $slug) {
        wp_insert_term((string) $term, $taxonomies[$name], ['slug' => $slug]);
    }
}

function attribute($name, $values, $for_variations, $is_visible) {
    $taxonomy = $GLOBALS['taxonomies'][$name] ?? null;
    $attribute = new WC_Product_Attribute();
    $attribute->set_id($taxonomy ? wc_attribute_taxonomy_id_by_name($taxonomy) : 0);
    $attribute->set_name($taxonomy ?? $name);
    $attribute->set_options($taxonomy ? array_map(fn($v) => get_term_by('name', $v, $taxonomy)->term_id, $values) : $values);
    $attribute->set_variation($for_variations);
    $attribute->set_visible($is_visible);
    return $attribute;
}

function save($product, $each) {
    $product->set_props($each['props']);
    if ($images = array_map('image', $each['images'] ?? [])) {
        $product->set_image_id(array_shift($images));
        $product->set_gallery_image_ids($images);
    }
    $id = $product->save();
    // Past the product's own checks, as importers and a stopped cron leave things.
    foreach ($each['meta'] ?? [] as $key => $value) {
        update_post_meta($id, $key, $value);
    }
    return $id;
}

foreach ($catalogue['products'] as $each) {
    $product = wc_get_product_object($each['type']);
    $product->set_category_ids(array_map('category', $each['categories']));
    $product->set_tag_ids(array_map(fn($name) => term($name, 'product_tag'), $each['tags'] ?? []));
    $attributes = [];
    foreach (['options' => [true, true], 'facts' => [false, true], 'notes' => [false, false]] as $key => $how) {
        foreach ($each[$key] ?? [] as $name => $values) {
            $attributes[] = attribute($name, $values, ...$how);
        }
    }
    $product->set_attributes($attributes);
    $id = save($product, $each);
    wp_set_object_terms($id, $each['brands'] ?? [], 'product_brand');
    foreach ($each['variations'] ?? [] as $one) {
        $variation = new WC_Product_Variation();
        $variation->set_parent_id($id);
        $values = [];
        foreach ($one['values'] as $name => $value) {
            $taxonomy = $taxonomies[$name] ?? null;
            $values[sanitize_title($taxonomy ?? $name)] = $taxonomy && $value !== '' ? get_term_by('name', $value, $taxonomy)->slug : $value;
        }
        $variation->set_attributes($values);
        save($variation, $one);
    }
    if ($each['type'] === 'variable') {
        WC_Product_Variable::sync($id);
    }
    if (isset($each['renamed'])) {
        wp_update_post(['ID' => $id, 'post_name' => $each['renamed']]);
    }
}
wp_defer_term_counting(false);
