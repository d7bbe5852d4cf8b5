<?php
define('WP_INSTALLING', true);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';

wp_install('Butiken', 'owner', 'owner@shop.example', false, '', wp_generate_password());
update_option('permalink_structure', '/%postname%/');
update_option('active_plugins', ['woocommerce/woocommerce.php']);
require WP_PLUGIN_DIR . '/woocommerce/woocommerce.php';
WC_Install::create_tables();
